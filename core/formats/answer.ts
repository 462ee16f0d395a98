import type { z } from "zod";

/** Work is counted in characters visited, so that text full of braces cannot take quadratic time. */
const workPerCharacter = 16;
const workPerParse = 500;
const leastWork = 1_000_000;

const outsideStrings = new Set(" \t\r\n{}[]:,+-.0123456789Etruefalsn");

function isEscaped(text: string, index: number): boolean {
  let start = index;
  while (text[start - 1] === "\\") start--;
  return (index - start) % 2 === 1;
}

/** Walks back from a closing brace to its opening one, or to the first thing that JSON cannot hold. */
function walkBack(text: string, close: number): { index: number; matched: boolean } {
  let depth = 0;
  let inString = false;
  for (let index = close; index >= 0; index--) {
    const character = text.charAt(index);
    if (character === '"' && !isEscaped(text, index)) inString = !inString;
    else if (inString ? character === "\n" : !outsideStrings.has(character)) return { index, matched: false };
    else if (inString) continue;
    else if (character === "}") depth++;
    else if (character === "{" && --depth === 0) return { index, matched: true };
  }
  return { index: 0, matched: false };
}

type Clean = (text: string) => string;

function parse<T>(json: string, schema: z.ZodType<T>, clean?: Clean): T | null {
  const revive = (_: string, value: unknown): unknown =>
    clean && typeof value === "string" ? clean(value) : value;
  try {
    return schema.safeParse(JSON.parse(json, clean && revive)).data ?? null;
  } catch {
    return null;
  }
}

/** Like `findAnswer`, and also says where in the text the object begins. */
export function locateAnswer<T>(
  text: string,
  schema: z.ZodType<T>,
  clean?: Clean,
): { value: T; start: number } | null {
  let work = leastWork + text.length * workPerCharacter;
  for (let close = text.lastIndexOf("}"); close > 0 && work > 0; close = text.lastIndexOf("}", close - 1)) {
    const { index, matched } = walkBack(text, close);
    work -= close - index + (matched ? workPerParse : 0);
    const answer = matched ? parse(text.slice(index, close + 1), schema, clean) : null;
    if (answer !== null) return { value: answer, start: index };
  }
  return null;
}

/**
 * The last JSON object in an agent's text that fits the schema: bare, fenced or amid prose. `clean` gets each of its
 * strings, and takes out secrets that JSON's escapes had hidden.
 *
 * @example
 * findAnswer('It fits.\n{"size": "fit"}', z.object({ size: z.string() })); // { size: "fit" }
 */
export const findAnswer = <T>(text: string, schema: z.ZodType<T>, clean?: Clean): T | null =>
  locateAnswer(text, schema, clean)?.value ?? null;
