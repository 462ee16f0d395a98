import parseDiff from "parse-diff";

export interface Row {
  index: number;
  kind: "hunk" | "add" | "del" | "normal";
  before?: number;
  after?: number;
  text: string;
}

export interface DiffFile {
  index: number;
  name: string;
  remark: string;
  additions: number;
  deletions: number;
  rows: Row[];
}

function rowOf(change: parseDiff.Change): Omit<Row, "index"> {
  const text = change.content;
  // The parser gives git's "\ No newline at end of file" the kind and number of the line before it.
  if (text.startsWith("\\")) return { kind: "hunk", text };
  if (change.type === "normal") return { kind: "normal", before: change.ln1, after: change.ln2, text };
  return { kind: change.type, [change.type === "add" ? "after" : "before"]: change.ln, text };
}

function remarkOn(file: parseDiff.File): string {
  if (file.new) return "new";
  if (file.deleted) return "deleted";
  const renamed = file.from !== file.to && `was ${file.from}`;
  const mode = file.oldMode !== file.newMode && `mode ${file.oldMode} → ${file.newMode}`;
  return [renamed, mode].filter(Boolean).join(", ");
}

export function filesOf(diff: string): DiffFile[] {
  return parseDiff(diff).map((file, index) => ({
    index,
    name: (file.deleted ? file.from : file.to) ?? "",
    remark: remarkOn(file),
    additions: file.additions,
    deletions: file.deletions,
    rows: file.chunks
      .flatMap(({ content, changes }) => [{ kind: "hunk" as const, text: content }, ...changes.map(rowOf)])
      .map((row, index) => ({ ...row, index })),
  }));
}

/** A reviewer has to see a character that hides or reorders code, so it is spelled out and not dropped. */
export function spelledOut(text: string): string {
  return text
    .replace(/\r$/, "")
    .replace(
      /(?!\t)[\p{Cc}\p{Bidi_Control}]/gu,
      (it) => `‹U+${it.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`,
    );
}
