import parseDiff from "parse-diff";
import { spelledOut } from "../../../core/formats/text.ts";

const MOST_LINE_UNITS = 2000;

export interface Row {
  kind: "hunk" | "add" | "del" | "normal";
  before?: number;
  after?: number;
  /** As it is shown, and without its sign. */
  text: string;
  /** The end of a long line, which is shown on request. */
  rest: string;
}

export interface DiffFile {
  index: number;
  name: string;
  remark: string;
  additions: number;
  deletions: number;
  rows: Row[];
}

const shown = (line: string): Pick<Row, "text" | "rest"> => ({
  text: spelledOut(line.slice(0, MOST_LINE_UNITS)),
  rest: line.slice(MOST_LINE_UNITS),
});

function rowOf(change: parseDiff.Change): Row {
  // The parser gives git's "\ No newline at end of file" the kind and number of the line before it.
  if (change.content.startsWith("\\")) return { kind: "hunk", ...shown(change.content) };
  const line = shown(change.content.slice(1));
  if (change.type === "normal") return { kind: "normal", before: change.ln1, after: change.ln2, ...line };
  return { kind: change.type, [change.type === "add" ? "after" : "before"]: change.ln, ...line };
}

function remarkOn(file: parseDiff.File): string {
  if (file.new) return "new";
  if (file.deleted) return "deleted";
  const renamed = file.from !== file.to && `was ${file.from}`;
  const mode = file.oldMode !== file.newMode && `mode ${file.oldMode} → ${file.newMode}`;
  return [renamed, mode].filter(Boolean).join(", ");
}

export function parseChange(diff: string): { files: DiffFile[]; cutLines: number } {
  const [note = "", cutLines = 0] =
    /\n\[… (\d+) more lines of the diff were cut\]\n$/.exec(diff.slice(-100)) ?? [];
  const files = parseDiff(diff.slice(0, diff.length - note.length)).map((file, index) => ({
    index,
    name: spelledOut((file.deleted ? file.from : file.to) ?? ""),
    remark: spelledOut(remarkOn(file)),
    additions: file.additions,
    deletions: file.deletions,
    rows: file.chunks.flatMap(({ content, changes }): Row[] => [
      { kind: "hunk", ...shown(content) },
      ...changes.map(rowOf),
    ]),
  }));
  return { files, cutLines: Number(cutLines) };
}
