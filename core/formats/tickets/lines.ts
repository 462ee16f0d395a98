import { withTables } from "./tables.ts";

/**
 * Reads Markdown one line at a time. A ticket's structure is looser than CommonMark's (a bold line
 * can be a heading), and micromark's time grows quadratically on hostile emphasis and brackets.
 */
export interface Line {
  kind: "blank" | "code" | "heading" | "item" | "row" | "text";
  /** Without its heading or list marker. */
  text: string;
  indent: number;
  /** A heading's level, otherwise 0. */
  level: number;
  /** The names of a row's columns. A table's header and the rule below it have none. */
  columns?: string[];
}

const fenceMarker = /^(?:`{3,}(?=[^`]*$)|~{3,})/;
const headingMarker = /^(?:(#{1,6})(?:\s+|$|(?=\p{Lu}\p{Ll}))|h([1-6])\.\s+|<h([1-6])>)/u;
const itemMarker =
  /^(?:[-*+](?:\s+|$|(?=\[[ xX]?\]))|[•◦▪●‣·–—☐☑✅]\s*|\(?\d{1,9}[.)](?:\s+|$)|(?=\[[ xX]?\]\s))/;
const taskBox = /^\[[ xX]?\](?:\s+|$)/;

function indentOf(raw: string): number {
  let columns = 0;
  for (const character of raw.slice(0, raw.length - raw.trimStart().length)) {
    columns += character === "\t" ? 4 - (columns % 4) : 1;
  }
  return columns;
}

function withoutClosingMarks(heading: string): string {
  let end = heading.length;
  while (heading[end - 1] === "#") end--;
  return (heading[end - 1] === " " ? heading.slice(0, end) : heading).replace(/<\/h[1-6]>$/, "").trim();
}

function classify(text: string, indent: number): Line {
  if (text === "" || (/^[-*_ ]+$/.test(text) && text.replaceAll(" ", "").length >= 3)) {
    return { kind: "blank", text: "", indent, level: 0 };
  }
  const heading = headingMarker.exec(text);
  if (heading) {
    const level = heading[1]?.length ?? Number(heading[2] ?? heading[3]);
    return { kind: "heading", text: withoutClosingMarks(text.slice(heading[0].length)), indent, level };
  }
  const item = itemMarker.exec(text);
  if (item) return { kind: "item", text: text.slice(item[0].length).replace(taskBox, ""), indent, level: 0 };
  return { kind: "text", text, indent, level: 0 };
}

/** Issue templates put their instructions, and sample criteria, in comments. */
function withoutTrailingComment(text: string): string {
  const start = text.endsWith("-->") ? text.lastIndexOf("<!--") : -1;
  return start === -1 ? text : text.slice(0, start).trimEnd();
}

export function readLines(rawLines: readonly string[]): Line[] {
  const lines: Line[] = [];
  let fence: { marks: string; indent: number } | null = null;
  let inComment = false;
  for (const raw of rawLines) {
    const indent = indentOf(raw);
    let text = raw.trim();
    if (fence) {
      const closes: boolean =
        indent < fence.indent + 4 && text.startsWith(fence.marks) && /^(?:`+|~+)$/.test(text);
      if (closes) fence = null;
      lines.push({ kind: closes ? "blank" : "code", text: closes ? "" : text, indent, level: 0 });
      continue;
    }
    if (inComment || text.startsWith("<!--")) {
      const end = text.indexOf("-->");
      inComment = end === -1;
      text = inComment ? "" : text.slice(end + 3).trim();
      if (text === "") continue;
    }
    const line = classify(withoutTrailingComment(text), indent);
    const marks = line.kind === "heading" ? undefined : fenceMarker.exec(line.text)?.[0];
    const previous = lines.at(-1);
    if (marks) {
      fence = { marks, indent };
      lines.push({ ...line, kind: line.kind === "item" ? "item" : "blank", text: "" });
    } else if (previous?.kind === "text" && /^(?:=+|-{2,})$/.test(text) && standsAlone(lines)) {
      lines[lines.length - 1] = { ...previous, kind: "heading", level: text.startsWith("=") ? 1 : 2 };
    } else lines.push(line);
  }
  return withTables(lines);
}

/** Dashes under the wrapped line of an item or a paragraph were meant as a rule, not as an underline. */
function standsAlone(lines: readonly Line[]): boolean {
  const before = lines.at(-2)?.kind;
  return before !== "text" && before !== "item";
}
