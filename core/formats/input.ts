import type { z } from "zod";
import { Refusal } from "../contracts/refusal.ts";

/** Parses what a person or a program sent, and refuses it field by field. */
export function parseInput<T>(schema: z.ZodType<T>, value: unknown, what: string, remedy: string): T {
  const parsed = schema.safeParse(value, {
    error: (issue) => (issue.input === undefined ? "It is missing" : undefined),
  });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, 10)
    .map(({ path, message }) => `  ${path.length > 0 ? `${path.join(".")}: ` : ""}${message.slice(0, 300)}`);
  throw new Refusal("invalid", `${what} is not valid:\n${problems.join("\n")}`, remedy);
}
