import { z } from "zod";
import { isMapping } from "./yaml.ts";

/** What a refused value should have been. It travels as the `params` of a zod issue. */
export type Expectation = { wanted: string; example: string } | { knownKeys: string[] };

type EditorSchema = Record<string, unknown>;

/** One kind of single value: how to read it from what was typed, and how to describe it. */
export interface Kind<T> {
  wanted: string;
  example: string;
  editor: EditorSchema;
  /** Undefined when the text is not of this kind. */
  read(text: string): T | undefined;
}

function refuse(context: z.RefinementCtx, params: Expectation, path: PropertyKey[] = []): never {
  context.addIssue({ code: "custom", params, path });
  return z.NEVER;
}

const isEmpty = (value: unknown): boolean => value == null || (typeof value === "string" && !value.trim());

function readOne<T>(kind: Kind<T>, value: unknown, context: z.RefinementCtx, path: PropertyKey[] = []): T {
  const read = typeof value === "string" ? kind.read(value.trim()) : undefined;
  return read ?? refuse(context, { wanted: kind.wanted, example: kind.example }, path);
}

/** A key with one value. Left out or left empty, it is `fallback`. */
export function one<T, const F>(kind: Kind<T>, fallback: F, description: string): z.ZodType<T | F> {
  const isUnset = (value: unknown): boolean =>
    value == null || (isEmpty(value) && kind.read("") === undefined);
  return z
    .unknown()
    .optional()
    .meta({ description, anyOf: [kind.editor, { type: "null" }], default: fallback })
    .transform((value, context) => (isUnset(value) ? fallback : readOne(kind, value, context)));
}

/** A key with any text, whose spaces and last line break count. Left empty, it is the empty text. */
export function verbatim(description: string): z.ZodType<string> {
  return z
    .unknown()
    .optional()
    .meta({ description, type: ["string", "number", "boolean", "null"] })
    .transform((value, context) => {
      if (value == null || typeof value === "string") return value ?? "";
      return refuse(context, {
        wanted: "one value (in quotes if it starts with [ or {)",
        example: "'[1, 2]'",
      });
    });
}

/** A key with a list, or with one value in its place, which `split` may find to be several. */
export function many<T, F extends null | never[]>(
  kind: Kind<T>,
  fallback: F,
  description: string,
  split: (text: string) => string[] = (text) => [text],
): z.ZodType<T[] | F> {
  const list = { type: "array", items: { anyOf: [kind.editor, { type: "null" }] } };
  return z
    .unknown()
    .optional()
    .meta({ description, anyOf: [list, { type: "string" }, { type: "null" }] })
    .transform((value, context) => {
      if (isEmpty(value)) return fallback && [];
      const items: unknown[] = typeof value === "string" ? split(value) : [value].flat();
      return items.flatMap((item, index) =>
        isEmpty(item) ? [] : [readOne(kind, item, context, Array.isArray(value) ? [index] : [])],
      );
    });
}

/**
 * A key that holds known keys. With `shorthand`, a single value stands for the key of that name.
 */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
  about: { description: string; example: string; shorthand?: keyof Shape & string },
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const { description, example, shorthand } = about;
  const knownKeys = Object.keys(shape);
  const unknownKey = z.unknown().transform((_, context) => refuse(context, { knownKeys }));
  const type = ["object", "null", ...(shorthand ? ["string", "boolean"] : [])];
  const keys = z.object(shape).catchall(unknownKey).meta({ description, type, additionalProperties: false });
  return z.preprocess((value, context) => {
    if (isEmpty(value) || (Array.isArray(value) && value.length === 0)) return {};
    if (shorthand && typeof value === "string") return { [shorthand]: value };
    if (isMapping(value)) return value;
    return refuse(context, { wanted: shorthand ? "one value, or keys" : "keys with values", example });
  }, keys) as z.ZodType<z.output<z.ZodObject<Shape>>>;
}

/** A key that holds names of the project's own choosing. */
export function named<T>(
  entry: z.ZodType<T>,
  about: { description: string; example: string },
): z.ZodType<Record<string, T>> {
  const { description, example } = about;
  return z.preprocess(
    (value, context) => {
      if (isEmpty(value) || (Array.isArray(value) && value.length === 0)) return {};
      return isMapping(value) ? value : refuse(context, { wanted: "names, each with its value", example });
    },
    z
      .record(z.string().regex(/^[^\p{C}\s][^\p{C}]{0,99}$/u), entry)
      .meta({ description, type: ["object", "null"] }),
  );
}

export function text(
  wanted: string,
  example: string,
  fits: (text: string) => boolean = Boolean,
): Kind<string> {
  const editor = { type: ["string", "number", "boolean"] };
  return { wanted, example, editor, read: (typed) => (fits(typed) ? typed : undefined) };
}

const truths = new Map([
  ...["true", "yes", "y", "on", "1"].map((word) => [word, true] as const),
  ...["false", "no", "n", "off", "0"].map((word) => [word, false] as const),
]);

export const flag: Kind<boolean> = {
  wanted: "true or false",
  example: "true",
  editor: { enum: [true, false, "yes", "no", "on", "off"] },
  read: (typed) => truths.get(typed.toLowerCase()),
};

export function choice<const T extends string>(...words: [T, ...T[]]): Kind<T> {
  return {
    wanted: `${words.slice(0, -1).join(", ")} or ${words.at(-1)}`,
    example: words[0],
    editor: { enum: words },
    read(typed) {
      // Tools that read YAML 1.1 write `off` back as `false`.
      const word = flag.read(typed) === false ? "off" : typed.toLowerCase();
      return words.find((known) => known === word);
    },
  };
}

export function whole(minimum: number, maximum: number, example: string): Kind<number> {
  return {
    wanted: `a whole number from ${minimum} to ${maximum}`,
    example,
    editor: { type: "integer", minimum, maximum },
    read(typed) {
      // "1.000" and "1,000" are one or a thousand, depending on who typed them.
      const number = /^\+?\d[\d_]*(?:\.00?)?$/.test(typed) ? Number(typed.replaceAll("_", "")) : Number.NaN;
      return number >= minimum && number <= maximum ? number : undefined;
    },
  };
}

/** A number above zero. `unit` matches how people write its unit beside it. */
export function amount(wanted: string, maximum: number, example: string, unit: RegExp): Kind<number> {
  return {
    wanted: `${wanted}, above 0 and at most ${maximum}`,
    example,
    editor: { type: "number", exclusiveMinimum: 0, maximum },
    read(typed) {
      const digits = typed.replace(unit, "").replaceAll("_", "").trim();
      const number = /^\+?[\d.]+(?:e[+-]?\d+)?$/i.test(digits) ? Number(digits) : Number.NaN;
      return number > 0 && number <= maximum ? number : undefined;
    },
  };
}
