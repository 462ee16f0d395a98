// biome-ignore-start lint/suspicious/noControlCharactersInRegex: finding them is this file's job
const terminalSequence =
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x90-\x9f\n]*(?:\x07|\x1b\\|\x9c)|\x1b[ -/]*[0-~]/g;
const controlOrBidi = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: finding them is this file's job

/** Replaces NUL and lone surrogates, which Postgres refuses, with U+FFFD. */
export function storable(text: string): string {
  return text.toWellFormed().replaceAll("\0", "\ufffd");
}

/** Text that can only be read: it cannot move a terminal's cursor, hide a line or reorder one. */
export function inert(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(terminalSequence, "").replace(controlOrBidi, "");
}

/** For code. A reviewer has to see a character that hides or reorders it, so that is spelled out and not dropped. */
export const spelledOut = (text: string): string =>
  text
    .replace(/\r(?=\n|$)/g, "")
    .replace(
      /(?![\t\n])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
      (it) => `‹U+${it.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`,
    );

/** A text without what only its editor chose: a byte order mark, its kind of line break and blank lines at its end. */
export const plainText = (text: string): string =>
  `${text
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .trimEnd()}\n`;

export const sameText = (one: string, other: string): boolean => plainText(one) === plainText(other);

/** The size of a text in UTF-8, which is what every limit counts. */
export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

const CI_SKIP =
  /\[(?=\s*(?:skip|no[ _-]?ci\s*\]|[\w -]{1,30}skip\s*\]))|(?<=\*\*\*NO)_(?=CI)|(?<=skip)-(?=checks\s*:)/gi;

/** In a commit or a title, "[skip ci]" and its like keep CI from running. An invisible word joiner stops them. */
export const withoutCiSkips = (text: string): string => text.replace(CI_SKIP, "$&\u2060");

/** On a forge, "@name" notifies, "#12" links and "Fixes #3" closes. A word joiner stops each, and "[skip ci]" too. */
export const disarmed = (text: string): string =>
  withoutCiSkips(text).replace(
    /[#@](?=\w)|!(?=\d)|G[HL]-(?=\d)|\[(?=(?:issue|work_item):)|\/(?=(?:issues(?:\/incident)?|work_items|pulls?|merge_requests)\/\d)/gi,
    "$&\u2060",
  );

/** The text as it was before `disarmed`. */
export const rearmed = (text: string): string => text.replace(/(?<=[#@!/[_-])\u2060/g, "");

/** The start of a text that is longer than `units`, marked as cut. */
export const clipped = (text: string, units: number): string =>
  text.length > units ? `${text.slice(0, units).toWellFormed()} […]` : text;

/** Text in a code block that nothing inside it can close. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}
