import { z } from "zod";

/** A field that is missing or has changed its shape must not cost us the rest of the event. */
export const loosely = <T>(schema: z.ZodType<T>): z.ZodType<T | null> => schema.nullable().catch(null);

export const tokenCount = z.int().nonnegative().catch(0);
export const toolInput = z.record(z.string(), z.unknown()).catch({});

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
