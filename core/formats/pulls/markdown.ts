import { inert } from "../text.ts";

// An agent's Markdown may have headings, lists and code. It may not load, hide or disguise anything.

/** The places where a word joiner breaks a tag, an image, a link, an entity, an escaped reference or a formula. */
const ACTIVE = /<(?=[a-z!?/])|!(?=\[)|\](?=\(|\[(?![ x]\])|:)|&(?=\w+;)|\\(?=[-/[])|\$(?=\$)/gi;
const TAG = /<\/?[a-z][a-z\d]*(?:\s[^<>]*)?\/?>/gi;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})(.*)$/;

export const withoutComments = (text: string): string => text.replace(/<!--.*?-->/gs, "");

const unticked = (line: string): string => line.replace(/\[[xX]\]/, "[ ]").trim();

/** Each line, and whether it is a code block's. A block that is left open gets a last line that closes it. */
export function linesOf(text: string): { line: string; isCode: boolean }[] {
  let open = "";
  const lines = text.split("\n").map((line) => {
    const [, fence = "", rest = ""] = FENCE.exec(line) ?? [];
    const isCode = open !== "" || fence !== "";
    if (open === "") open = fence;
    else if (fence.startsWith(open) && rest.trim() === "") open = "";
    return { line, isCode };
  });
  return open ? [...lines, { line: open, isCode: true }] : lines;
}

/** Markdown that can only be read, and that ends where it ends. Lines of the team's `template` keep their links. */
export function inertMarkdown(text: string, template = ""): string {
  const teams = new Set(withoutComments(template).split("\n").map(unticked));
  const defused = (line: string): string =>
    teams.has(unticked(line))
      ? line.replace(TAG, "").replace(/<(?!https?:)|\$(?=\$)/g, "$&\u2060")
      : line.replace(ACTIVE, "$&\u2060");
  // At the margin a fence belongs to no list or quotation, so every reader sees the same blocks.
  const atMargin = inert(text)
    .replace(/[\u2028\u2029]/g, " ")
    .split("\n")
    .map((line) => (FENCE.test(line) ? line.trim() : line));
  return linesOf(
    linesOf(atMargin.join("\n"))
      .map(({ line, isCode }) => (isCode ? line : defused(line)))
      .join("\n"),
  )
    .map(({ line }) => line)
    .join("\n");
}

export const blockQuote = (text: string): string => inertMarkdown(text).replace(/^/gm, "> ");

/** One line that is shown exactly as it is: as code, if Markdown would make something of it. */
export function literal(text: string): string {
  const line = inert(text).replace(/\s+/g, " ").trim();
  if (!/^[^a-z]|[*`~<[\\&$]|(?<![a-z\d])_|_(?![a-z\d])/i.test(line)) return line;
  const ticks = "`".repeat(
    (line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0) + 1,
  );
  return `${ticks} ${line} ${ticks}`;
}
