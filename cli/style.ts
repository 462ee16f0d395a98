import { inert } from "../core/formats/text.ts";

const codes = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  cyan: [36, 39],
};
export type Style = keyof typeof codes;

// Styles travel through a text as marks that nobody else can guess, and become escapes only after all others are gone.
const KEY = `\uE000${Math.random().toString(36).slice(2)}:`;
const MARK = new RegExp(`${KEY}(\\d+);`, "g");

export function paint(style: Style | undefined, text: string): string {
  if (!style || !text) return text;
  const [on, off] = codes[style];
  return `${KEY}${on};${text}${KEY}${off};`;
}

export const isTerminal = (stream: NodeJS.WriteStream): boolean =>
  stream.isTTY && process.env.TERM !== "dumb";

export function hasColour(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? !["0", "false"].includes(FORCE_COLOR) : isTerminal(stream);
}

/** Tickets, logs and agents' words must not be able to steer the terminal, so only `paint`'s escapes get there. */
export function forStream(stream: NodeJS.WriteStream, text: string): string {
  const escaped = (code: string): string => (hasColour(stream) ? `\x1b[${code}m` : "");
  return text
    .split(MARK)
    .map((part, index) => (index % 2 === 0 ? inert(part) : escaped(part)))
    .join("");
}

const WIDE =
  /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u303f\u30fc\uff01-\uff60]|\ufe0f/u;
let segmenter: Intl.Segmenter | undefined;

function characters(text: string): { character: string; width: number }[] {
  segmenter ??= new Intl.Segmenter();
  return [...segmenter.segment(text)].map(({ segment }) => ({
    character: segment,
    width: WIDE.test(segment) ? 2 : 1,
  }));
}

/** How many of a terminal's columns a line takes. */
export function widthOf(line: string): number {
  const bare = line.replace(MARK, "");
  return /^[ -~]*$/.test(bare) ? bare.length : characters(bare).reduce((sum, { width }) => sum + width, 0);
}

/** Text as one harmless line, with its styles. */
export const oneLine = (text: string): string =>
  text
    .split(MARK)
    .map((part, index) => (index % 2 === 0 ? inert(part).replace(/[\t\n]+/g, " ") : `${KEY}${part};`))
    .join("");

/** One line of at most `most` columns. */
export function shortened(text: string, most: number): string {
  const line = oneLine(text);
  if (widthOf(line) <= most) return line;
  let room = most - 1;
  function kept(part: string): string {
    if (room < 0) return "";
    const fitting = characters(part).filter(({ width }) => {
      room -= width;
      return room >= 0;
    });
    return fitting.map(({ character }) => character).join("") + (room < 0 ? "…" : "");
  }
  return line
    .split(MARK)
    .map((part, index) => (index % 2 === 0 ? kept(part) : `${KEY}${part};`))
    .join("");
}
