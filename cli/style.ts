import { stripVTControlCharacters, styleText } from "node:util";
import measure from "fast-string-truncated-width";
import { inert } from "../core/formats/text.ts";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

// Tickets, logs and agents' words must not be able to steer the terminal. So our own styles travel through a text as
// marks that nobody else can guess, and become escapes only after all other escapes are gone.
const KEY = `\uE000${Math.random().toString(36).slice(2)}:`;
const MARK = new RegExp(`${KEY}(\\d+m)`, "g");

const withMarks = (ours: string): string => ours.replaceAll("\x1b[", KEY);
const withEscapes = (text: string): string =>
  text
    .split(MARK)
    .map((part, index) => (index % 2 === 0 ? inert(part) : `\x1b[${part}`))
    .join("");

export const paint = (style: Style | undefined, text: string): string =>
  style && text ? withMarks(styleText(style, withEscapes(text), { validateStream: false })) : text;

export const isTerminal = (stream: NodeJS.WriteStream): boolean =>
  stream.isTTY && process.env.TERM !== "dumb";

export function hasColour(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? !["0", "false"].includes(FORCE_COLOR) : isTerminal(stream);
}

export const forStream = (stream: NodeJS.WriteStream, text: string): string =>
  hasColour(stream) ? withEscapes(text) : stripVTControlCharacters(withEscapes(text));

/** How many of a terminal's columns a line takes. */
export const widthOf = (line: string): number => measure(withEscapes(line)).width;

/** Text as one harmless line, with its styles. */
export const oneLine = (text: string): string => withMarks(withEscapes(text)).replace(/[\t\n]+/g, " ");

/** One line of at most `most` columns. */
export function shortened(text: string, most: number): string {
  const line = withEscapes(oneLine(text));
  const { truncated, index } = measure(line, { limit: most, ellipsis: "…" });
  if (!truncated) return withMarks(line);
  const end = new Intl.Segmenter().segment(line).containing(index)?.index ?? index;
  // The styles in the part that is cut off stay, since some of them end a style that began earlier.
  const styles = withMarks(line.slice(end)).match(MARK) ?? [];
  return `${withMarks(line.slice(0, end))}…${styles.join("")}`;
}
