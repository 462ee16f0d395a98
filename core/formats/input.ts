import type { z } from "zod";
import { type FieldProblem, Refusal } from "../contracts/refusal.ts";

type Issue = z.core.$ZodRawIssue;

const MISSING = "It is missing";

const kinds: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object with named fields",
  record: "an object with named fields",
};

const formats: Record<string, string> = {
  url: "an address, such as https://example.com",
  email: "an email address",
  date: "a date, such as 2030-01-31",
  datetime: "a time, such as 2030-01-31T09:00:00Z",
};

const either = (words: unknown[]): string =>
  new Intl.ListFormat("en-GB", { type: "disjunction" }).format(words.map(String));

function bound(origin: string, side: "least" | "most", limit: number | bigint, inclusive = true): string {
  const amount = limit.toLocaleString("en");
  if (origin === "string") return `Use at ${side} ${amount} characters`;
  if (origin === "array") return `List at ${side} ${amount}`;
  if (inclusive) return `Give at ${side} ${amount}`;
  return `Give ${side === "least" ? "more" : "less"} than ${amount}`;
}

/** For a schema that has no words of its own. Zod's are written for programmers. */
function plainWords(issue: Issue): string {
  if (issue.input === undefined) return MISSING;
  switch (issue.code) {
    case "invalid_type":
      return issue.input === null ? MISSING : `Give ${kinds[issue.expected] ?? "another kind of value"}`;
    case "too_small":
      return issue.input === "" ? MISSING : bound(issue.origin, "least", issue.minimum, issue.inclusive);
    case "too_big":
      return bound(issue.origin, "most", issue.maximum, issue.inclusive);
    case "invalid_value":
      return `Choose ${either(issue.values)}`;
    case "invalid_format":
      return formats[issue.format]
        ? `Give ${formats[issue.format]}`
        : "It is not written in a form that is allowed";
    case "unrecognized_keys":
      return `There is no field ${either(issue.keys)}`;
    case "invalid_key":
      return issue.issues[0]?.message ?? "This name is not allowed";
    default:
      return "This value is not allowed";
  }
}

/** Of a choice of schemas, the one for the value's own type knows best what is wrong with it. */
function wordsOf(issue: z.core.$ZodIssue): string {
  const isOtherType = ({ code, path }: z.core.$ZodIssue): boolean =>
    path.length === 0 && (code === "invalid_type" || code === "invalid_value");
  const nearest = issue.code === "invalid_union" && issue.errors.flat().find((it) => !isOtherType(it));
  return nearest ? wordsOf(nearest) : issue.message;
}

type Advice = (problems: FieldProblem[]) => string;

/** A list of the fields helps only where one is missing or unknown. */
export const fieldsAdvice =
  (names: string[]): Advice =>
  (problems) =>
    problems.some(({ path, message }) => !path || message.startsWith(MISSING))
      ? `Its fields are: ${names.join(", ") || "none"}.`
      : "Correct it, and try again.";

/** Parses what a person or a program sent, and refuses it field by field. */
export function parseInput<T>(
  schema: z.ZodType<T>,
  value: unknown,
  what: string,
  remedy: string | Advice,
): T {
  const parsed = schema.safeParse(value, { error: plainWords });
  if (parsed.success) return parsed.data;
  const fields: FieldProblem[] = parsed.error.issues
    .filter(
      ({ path }, index, all) =>
        index === 0 || path.length === 0 || String(path) !== String(all[index - 1]?.path),
    )
    .slice(0, 10)
    .map((issue) => ({
      path: issue.path.join(".").slice(0, 300),
      message: wordsOf(issue)
        .slice(0, 300)
        .replace(/(?<![.?])$/, "."),
    }));
  const lines = fields.map(({ path, message }) => `  ${path && `${path}: `}${message}`);
  const advice = typeof remedy === "string" ? remedy : remedy(fields);
  throw new Refusal("invalid", `${what} is not valid:\n${lines.join("\n")}`, advice, { fields });
}
