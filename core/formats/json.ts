export type Json = Record<string, unknown>;

/** Returns undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Treats a value that has no fields as an empty object, so that any field can be read from it. */
export const objectOf = (value: unknown): Json =>
  typeof value === "object" && value !== null ? (value as Json) : {};

export const parseObject = (text: string): Json => objectOf(parseJson(text));
