import { z } from "zod";
import { manifestSchema } from "./schema.ts";

/** The manifest's JSON Schema, for editors. It has the usual spellings; the loader takes more. */
export function manifestJsonSchema(): object {
  const schema = z.toJSONSchema(manifestSchema, {
    target: "draft-7",
    io: "input",
    override({ jsonSchema }) {
      delete jsonSchema.required;
      // Its pattern needs Unicode properties, which not every editor's validator has.
      delete jsonSchema.propertyNames;
    },
  });
  return { title: "BeeverForge project manifest", ...schema };
}
