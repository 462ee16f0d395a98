import type { Hidden } from "./grant-secrets.ts";

// Texts here have one character for each byte, and a mask has the length of what it hides. So a reply that repeats
// no secret arrives byte for byte, and one that does is still valid JSON.

/** A line that is longer than this is passed on in parts. */
const LONGEST_LINE = 256 * 1024;
/** The most bytes that one character of a secret takes, as `\\u002b` does. */
const LONGEST_ESCAPE = 8;
/** Text often ends with a secret's first characters by chance. A shorter match than this does not delay an event. */
const REVEALING_LENGTH = 4;

const STAR = "*".charCodeAt(0);

type Span = [start: number, end: number];

/** Matches the escapes of JSON, of JSON within JSON, of URLs and of HTML. */
const escapes = /\\{1,2}u00([\da-f]{2})|%([\da-f]{2})|&#x([\da-f]{2});|&#(\d{2,3});|\\{1,3}(["/])/gi;
/** The fields in which the three protocols carry what the model writes. */
const writtenField =
  /"(?:text|thinking|partial_json|delta|content|reasoning(?:_content)?|arguments|input|refusal)": ?"([^"\\]*(?:\\.[^"\\]*)*)"/dg;

const unescaped = (text: string): string =>
  text.replace(
    escapes,
    (_, json, url, html, decimal, mark) =>
      mark ?? String.fromCharCode(decimal ? Number(decimal) : Number.parseInt(json ?? url ?? html, 16)),
  );

/** Converts an offset in `unescaped(text)` to the offset in `text`. */
function placeIn(text: string, place: number): number {
  let at = place;
  for (const { index, 0: found } of text.matchAll(escapes)) {
    if (index >= at) break;
    at += found.length - 1;
  }
  return at;
}

function occurrences(text: string, forms: string[]): Span[] {
  const spans: Span[] = [];
  for (const form of forms)
    for (let at = text.indexOf(form); at !== -1; at = text.indexOf(form, at + form.length))
      spans.push([at, at + form.length]);
  return spans;
}

function find(text: string, forms: string[]): Span[] {
  const plain = unescaped(text);
  const escaped = plain === text ? [] : occurrences(plain, forms);
  return [
    ...occurrences(text, forms),
    ...escaped.map(([start, end]): Span => [placeIn(text, start), placeIn(text, end)]),
  ];
}

const writtenIn = (text: string): Span[] =>
  [...text.matchAll(writtenField)].map(({ indices }) => indices?.[1] as Span);

const joined = (text: string, fields: Span[]): string => fields.map((span) => text.slice(...span)).join("");

/** Converts a span of the fields' joined text to spans of the original text. */
function spread([start, end]: Span, fields: Span[]): Span[] {
  let before = 0;
  return fields.flatMap(([from, to]): Span[] => {
    const part: Span = [Math.max(from, from + start - before), Math.min(to, from + end - before)];
    before += to - from;
    return part[0] < part[1] ? [part] : [];
  });
}

/** Masks each hidden value, whether it is plain, escaped, or spread over the events of a stream. */
export function masked(text: string, { secrets, words }: Hidden): Buffer {
  const fields = writtenIn(text);
  const bytes = Buffer.from(text, "latin1");
  for (const span of [
    ...find(text, secrets),
    ...find(joined(text, fields), secrets).flatMap((found) => spread(found, fields)),
    ...find(text, words).filter(([start, end]) => !fields.some(([from, to]) => from <= start && end <= to)),
  ])
    bytes.fill(STAR, ...span);
  return bytes;
}

/** If the model's text ends with the start of a secret, returns the offset of that line and the match's length. */
function begun(text: string, secrets: string[], longest: number): { at: number; units: number } {
  const fields = writtenIn(text);
  const written = joined(text, fields);
  const plain = unescaped(written);
  for (let from = Math.max(0, plain.length - longest); from < plain.length; from++) {
    const rest = plain.slice(from);
    if (!secrets.some((form) => form.length > rest.length && form.startsWith(rest))) continue;
    const [[start] = [0]] = spread([placeIn(written, from), written.length], fields);
    return { at: text.lastIndexOf("\n", start) + 1, units: rest.length };
  }
  return { at: text.length, units: 0 };
}

/** Masks a streaming reply. It passes on whole lines, and holds back those that may hold the start of a secret. */
export class ReplyMask {
  /** The text that is still to be searched. Its first `sent` bytes have been passed on. */
  private text = "";
  private sent = 0;
  /** The start of `text` as it was last masked, which covers secrets that began before `text`. */
  private earlier: Buffer = Buffer.alloc(0);
  private readonly longest: number;

  constructor(private readonly hidden: Hidden) {
    this.longest = Math.max(0, ...[...hidden.secrets, ...hidden.words].map(({ length }) => length));
  }

  /** Returns the bytes that are safe to pass on now. */
  push(chunk: Buffer): Buffer {
    this.text += chunk.toString("latin1");
    const { text, longest } = this;
    const overlap = longest * LONGEST_ESCAPE;
    // Some services keep a slow reply's connection open with spaces.
    const whole = text.trim() ? Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1 : text.length;
    const { at, units } = begun(text.slice(0, whole), this.hidden.secrets, longest);
    if (text.length - at > LONGEST_LINE + overlap)
      return this.release(text.length - overlap, text.length - 2 * overlap);
    return this.release(units < REVEALING_LENGTH ? whole : at, at);
  }

  /** Returns the rest. Do not call it for a reply that broke off, which may end in half a secret. */
  end(): Buffer {
    return this.release(this.text.length, this.text.length);
  }

  private release(upTo: number, keepFrom: number): Buffer {
    if (upTo <= this.sent) return Buffer.alloc(0);
    const safe = masked(this.text, this.hidden);
    for (const [at, byte] of this.earlier.entries()) if (byte === STAR) safe[at] = STAR;
    const part = safe.subarray(this.sent, upTo);
    const from = Math.max(0, keepFrom);
    this.text = this.text.slice(from);
    this.earlier = safe.subarray(from);
    this.sent = upTo - from;
    return part;
  }
}
