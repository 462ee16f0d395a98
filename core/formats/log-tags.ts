import { type LogTag, logKinds, type TaggedText } from "../contracts/jobs/log.ts";

// A stored line may start with its tag between two control characters. Output has always been stored without
// control characters, so nothing that a program prints can be taken for a tag, in a new log or an old one.

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: they are the format
const anyTag = /\x1e[^\x1f]*\x1f/g;
const runs = /\x1e(\w+):(\w*)\x1f([^\n]*\n?)|[^\x1e]+/g;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: they are the format

/** The end of a CLI's id for a call is enough to tell it from its neighbours. */
const CALL_UNITS = 12;

/** `line` is inert. */
export const tagged = ({ kind, call = "" }: LogTag, line: string): string =>
  kind === "output" ? line : `\x1e${kind}:${call.replace(/\W/g, "").slice(-CALL_UNITS)}\x1f${line}`;

export const untagged = (stored: string): string => stored.replace(anyTag, "");

/** Stored text as its tagged lines, and the stretches of plain output between them. */
export const readTags = (stored: string): TaggedText[] =>
  [...stored.matchAll(runs)].map(([whole, kind, call, text = whole]) => ({
    kind: logKinds.find((known) => known === kind) ?? "output",
    ...(call && { call }),
    text,
  }));

/** Moves aside each line of output that starts like the headings which are written between steps. */
export const unlikeHeadings = (text: string): string => text.replace(/^(?=(?:==|──) )/gm, " ");
