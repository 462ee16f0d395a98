import type { Line } from "./lines.ts";

const cellsOf = (row: string): string[] =>
  row
    .replace(/^\|{1,2}|(?<!\\)\|{1,2}$/g, "")
    .split(row.startsWith("||") ? "||" : /(?<!\\)\|/)
    .map((cell) =>
      cell
        .replaceAll("\\|", "|")
        .replace(/<br ?\/?>/gi, " ")
        .trim(),
    );

const isDelimiter = (text: string): boolean =>
  text.includes("|") && cellsOf(text).every((cell) => /^:?-+:?$/.test(cell));

/** Marks the lines of tables: Markdown's, and Jira's, whose header is written `||a||b||`. */
export function withTables(lines: Line[]): Line[] {
  let columns: string[] | null = null;
  return lines.map((line, index) => {
    const { kind, text } = line;
    if (kind !== "text" || !text.includes("|")) columns = null;
    else if (columns) return isDelimiter(text) ? { ...line, kind: "row" } : { ...line, kind: "row", columns };
    else if (text.startsWith("||") || isDelimiter(lines[index + 1]?.text ?? "")) {
      columns = cellsOf(text).map((cell) => cell.slice(0, 50).replace(/^[*_]+|[*_]+$/g, ""));
      return { ...line, kind: "row" };
    }
    return line;
  });
}

/** Columns that keep track of a criterion, and say nothing of what has to hold. */
const bookkeeping =
  /^(?:#|no\.?|n[º°]|id|ref\.?|ac ?(?:#|id)|done|met|passed|pass ?\/ ?fail|priority|owner|assignee)\??$/i;
/** "Status" may as well be that of an HTTP reply, so the cell decides. */
const progress = /^(?:to ?do|open|pending|done|in progress|not started|pass(?:ed)?|fail(?:ed)?)$/i;
const mark = /^(?:\[[ xX]?\]|[☐☑✅❌⬜✔✓–—-]?\ufe0f?|[*_]{0,2}(?:AC|CA)[- ]?\d{1,3}[*_]{0,2})$/iu;
const step = /^(?:given|when|then|dado|[cq]uando|entonces|ent[aã]o)$/i;

export const isCriteriaColumn = (name: string): boolean =>
  /^(?:acceptance )?crit[eé]ri(?:a|on|os?)$/i.test(name);

/**
 * A row as one sentence.
 *
 * @example
 * rowText("| 1 | Empty cart | Shows a hint |", ["#", "Case", "Result"]); // "Case: Empty cart; Result: Shows a hint"
 */
export function rowText(row: string, columns: string[]): string {
  const cells = cellsOf(row)
    .map((cell, index) => ({ cell: cell.replace(/^\[[ xX]?\] /, ""), name: columns[index] ?? "" }))
    .filter(({ name, cell }) => !mark.test(cell) && !(/^status$/i.test(name) && progress.test(cell)));
  const telling = cells.filter(({ name }) => !bookkeeping.test(name));
  const kept = telling.length > 0 ? telling : cells.filter(({ cell }) => /\p{L}/u.test(cell));
  return kept
    .map(({ name, cell }, index) => {
      if (step.test(name))
        return ` ${cell.toLowerCase().startsWith(`${name.toLowerCase()} `) ? "" : `${name} `}${cell}`;
      const isBare = kept.length === 1 || name === "" || isCriteriaColumn(name);
      return `${index > 0 ? "; " : ""}${isBare ? "" : `${name}: `}${cell}`;
    })
    .join("")
    .trim();
}
