import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { Counts } from "./counts.tsx";
import type { DiffFile } from "./files.ts";

export function FileHeading({
  file,
  open,
  onToggle,
}: {
  file: DiffFile;
  open: boolean;
  onToggle(): void;
}): ReactNode {
  return (
    <h2 data-row={-1} className="sticky top-12 z-10 h-9 border-b bg-sunken lg:top-0">
      <button
        type="button"
        aria-expanded={open}
        title={`${file.name} ${file.remark}`}
        onClick={onToggle}
        className="flex size-full items-center gap-2 px-3 text-xs -outline-offset-2"
      >
        <ChevronDown aria-hidden className={`size-3.5 shrink-0 text-muted ${open ? "" : "-rotate-90"}`} />
        {/* A path that does not fit loses its start, and keeps the file's own name. */}
        <code dir="rtl" className="truncate font-medium">
          <bdi dir="ltr">{file.name}</bdi>
        </code>
        <span className="min-w-0 shrink-[4] grow truncate text-left text-muted">{file.remark}</span>
        <Counts {...file} />
      </button>
    </h2>
  );
}
