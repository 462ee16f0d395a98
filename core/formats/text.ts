import { Refusal } from "../contracts/refusal.ts";

const byteOrderMarks = [
  { mark: [0xff, 0xfe], encoding: "utf-16le" },
  { mark: [0xfe, 0xff], encoding: "utf-16be" },
] as const;

/** Bytes 0x80 to 0x9f. Some Node releases decode "windows-1252" as Latin-1, which gets these wrong. */
const windows1252 = "€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: finding them is this file's job
const neverTyped = /[\x01-\x06\x0e-\x19\x1c-\x1f]/g;
const terminalSequence =
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x90-\x9f\n]*(?:\x07|\x1b\\|\x9c)|\x1b[ -/]*[0-~]/g;
const controlOrBidi = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: finding them is this file's job

function decode(bytes: Uint8Array): string {
  const marked = byteOrderMarks.find(({ mark }) => mark.every((byte, index) => bytes[index] === byte));
  if (marked) return new TextDecoder(marked.encoding).decode(bytes);
  const hasUtf8Mark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  try {
    return new TextDecoder("utf-8", { fatal: !hasUtf8Mark }).decode(bytes);
  } catch {
    return new TextDecoder("latin1")
      .decode(bytes)
      .replace(/[\x80-\x9f]/g, (character) => windows1252.charAt(character.charCodeAt(0) - 0x80));
  }
}

/** A file's text, from UTF-8, UTF-16 with a byte order mark, or Windows-1252. Refuses binary files. */
export function decodeText(bytes: Uint8Array): string {
  const text = decode(bytes);
  const controls = text.length - text.replace(neverTyped, "").length;
  if (text.includes("\0") || controls > Math.max(2, text.length / 50)) {
    throw new Refusal(
      "invalid",
      "The file is binary, or text in an encoding that cannot be recognized.",
      "Save it as plain text in UTF-8.",
    );
  }
  return text;
}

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

/** On a forge, "@name" notifies, "#12" links and "Fixes #3" closes. An invisible word joiner stops each. */
export const disarmed = (text: string): string =>
  text.replace(/[#@](?=\w)|!(?=\d)|GH-(?=\d)|\/(?=(?:issues|pulls?)\/\d)/gi, "$&\u2060");

/** The text as it was before `disarmed`. */
export const rearmed = (text: string): string => text.replace(/(?<=[#@!/-])\u2060/g, "");

/** Text in a code block that nothing inside it can close. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

/** A text as one word for `sh`. */
export const shellWord = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
