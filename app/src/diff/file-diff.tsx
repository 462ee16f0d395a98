import { type ReactNode, useState } from "react";
import { Button } from "../ui/button.tsx";
import { type DiffFile, type Row, spelledOut } from "./files.ts";

export const PAGE_ROWS = 500;
const MAX_LINE_UNITS = 2000;

const colours: Record<Row["kind"], string> = {
  hunk: "bg-accent-soft text-muted",
  add: "bg-good-soft",
  del: "bg-bad-soft",
  normal: "",
};

function Line({ row: { kind, before, after, text } }: { row: Row }): ReactNode {
  const over = text.length - MAX_LINE_UNITS;
  const number = "w-10 select-none whitespace-nowrap pr-2 text-right align-top text-muted";
  return (
    <tr className={colours[kind]}>
      <td className={number}>{before}</td>
      <td className={number}>{after}</td>
      <td className="whitespace-pre-wrap px-2">
        {spelledOut(text.slice(0, MAX_LINE_UNITS))}
        {over > 0 && <i className="text-warn"> … {over} more characters are in the download</i>}
      </td>
    </tr>
  );
}

export function Counts({ additions, deletions }: { additions: number; deletions: number }): ReactNode {
  return (
    <span className="shrink-0 font-mono text-xs">
      <span className="text-good">+{additions}</span> <span className="text-bad">−{deletions}</span>
    </span>
  );
}

export function FileDiff({ file, startsOpen }: { file: DiffFile; startsOpen: boolean }): ReactNode {
  const [open, setOpen] = useState(startsOpen);
  const [shown, setShown] = useState(PAGE_ROWS);
  const { name, remark, rows } = file;
  return (
    <details
      open={open}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
      className="box group overflow-hidden"
    >
      <summary className="flex list-none items-baseline gap-2 bg-sunken px-3 py-2 -outline-offset-2">
        <span aria-hidden className="text-muted group-open:rotate-90">
          ›
        </span>
        <span className="grow text-xs">
          <code className="mr-1 font-medium">{spelledOut(name)}</code>{" "}
          <span className="text-muted">{spelledOut(remark)}</span>
        </span>
        <Counts {...file} />
      </summary>
      {open && (
        <div className="border-t">
          {rows.length === 0 && (
            <p className="px-3 py-2 text-muted">
              No lines to show: it is binary, empty or has the same text.
            </p>
          )}
          <table className="w-full table-fixed font-mono text-xs leading-5">
            <tbody>
              {rows.slice(0, shown).map((row) => (
                <Line key={row.index} row={row} />
              ))}
            </tbody>
          </table>
          {rows.length > shown && (
            <div className="border-t p-2">
              <Button onClick={() => setShown(shown + PAGE_ROWS)}>
                Show more lines ({rows.length - shown} left)
              </Button>
            </div>
          )}
        </div>
      )}
    </details>
  );
}
