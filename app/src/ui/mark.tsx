import type { ReactNode } from "react";
import type { Column } from "../../../core/contracts/card.ts";

const marks = {
  ok: { label: "Passed", colour: "text-good", path: "M3.5 8.5l3 3 6-7" },
  failed: { label: "Failed", colour: "text-bad", path: "M4 4l8 8M12 4l-8 8" },
  held: { label: "Needs attention", colour: "text-warn", path: "M8 3v6M8 12.5v.1" },
  running: { label: "Running", colour: "text-accent motion-safe:animate-spin", path: "M8 3a5 5 0 1 1-5 5" },
};
export type MarkKind = keyof typeof marks;

/** Each kind has its own shape and name, so that none depends on colour. */
export function Mark({ kind }: { kind: MarkKind }): ReactNode {
  const { label, colour, path } = marks[kind];
  return (
    <svg role="img" aria-label={label} viewBox="0 0 16 16" className={`mt-0.5 size-4 shrink-0 ${colour}`}>
      <path d={path} fill="none" stroke="currentColor" strokeWidth="2" strokeLinecap="round" />
    </svg>
  );
}

const dots: Record<Column, string> = {
  backlog: "border-muted border-dotted",
  todo: "border-muted",
  in_progress: "border-accent",
  in_review: "border-accent bg-accent",
  needs_action: "border-warn bg-warn",
  done: "border-good bg-good",
};

export function ColumnDot({ column }: { column: Column }): ReactNode {
  return <span className={`inline-block size-2.5 shrink-0 rounded-full border-2 ${dots[column]}`} />;
}
