import { memo, type ReactNode, useState } from "react";
import { counted } from "../card/counted.ts";
import { Button } from "../ui/button.tsx";
import { Counts } from "./counts.tsx";
import type { DiffFile } from "./files.ts";

const FILTER_FROM = 8;
const MOST_LISTED = 200;

interface Props {
  files: DiffFile[];
  /** The file at the top of the view. */
  current: number;
  onChoose(file: number): void;
}

export const FileList = memo(function FileList({ files, current, onChoose }: Props): ReactNode {
  const [filter, setFilter] = useState("");
  const [open, setOpen] = useState(false);
  const found = files.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase()));
  return (
    <nav aria-label="Files" className="space-y-2 pt-3 xl:sticky xl:top-0 xl:w-56 xl:shrink-0">
      <div className="xl:hidden">
        <Button aria-expanded={open} onClick={() => setOpen(!open)}>
          Go to a file
        </Button>
      </div>
      <div className={`space-y-2 ${open ? "" : "max-xl:hidden"}`}>
        {files.length >= FILTER_FROM && (
          <input
            type="search"
            aria-label="Filter the files"
            placeholder="Filter the files"
            value={filter}
            onChange={({ target }) => setFilter(target.value)}
            className="field"
          />
        )}
        <ul className="max-h-[calc(100dvh-9rem)] overflow-y-auto">
          {found.slice(0, MOST_LISTED).map((file) => {
            const folder = file.name.slice(0, file.name.lastIndexOf("/") + 1);
            return (
              <li key={file.index}>
                <button
                  type="button"
                  title={file.name}
                  aria-current={file.index === current}
                  onClick={() => onChoose(file.index)}
                  className="flex w-full items-baseline gap-2 rounded-md px-2 pointer-coarse:py-2.5 py-1 text-left -outline-offset-2 hover:bg-sunken aria-[current=true]:bg-line/50"
                >
                  <span className="min-w-0 grow">
                    <span className="block truncate">{file.name.slice(folder.length)}</span>
                    <span className="block truncate text-muted text-xs">{folder}</span>
                  </span>
                  <Counts {...file} />
                </button>
              </li>
            );
          })}
        </ul>
        <p role="status" className="px-2 text-muted text-xs">
          {found.length === 0 && "No file has that in its path."}
          {found.length > MOST_LISTED &&
            `Filter to find the other ${counted(found.length - MOST_LISTED, "file")}.`}
        </p>
      </div>
    </nav>
  );
});
