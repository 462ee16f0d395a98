import { z } from "zod";
import { manifestSchema, previewSchema } from "./schema.ts";

const forEditors = (schema: z.ZodType): z.core.JSONSchema.BaseSchema =>
  z.toJSONSchema(schema, {
    target: "draft-7",
    io: "input",
    override({ jsonSchema }) {
      delete jsonSchema.required;
      // Its pattern needs Unicode properties, which not every editor's validator has.
      delete jsonSchema.propertyNames;
    },
  });

/** The manifest's JSON Schema, for editors. It has the usual spellings; the loader takes more. */
export function manifestJsonSchema(): object {
  const whole = forEditors(manifestSchema);
  const { $schema: _, ...preview } = forEditors(previewSchema);
  return { title: "BeeverForge project manifest", ...whole, properties: { ...whole.properties, preview } };
}
