import { z } from "zod";

/** Makes a field null if it is missing or has changed its shape, so that the rest of the event is still read. */
export const loosely = <T>(schema: z.ZodType<T>): z.ZodType<T | null> => schema.nullable().catch(null);

export const tokenCount = z.int().nonnegative().catch(0);
export const toolInput = z.record(z.string(), z.unknown()).catch({});
