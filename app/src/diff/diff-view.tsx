import { type ReactNode, useMemo, useState } from "react";
import { short } from "../../../core/contracts/card.ts";
import { useLive } from "../api/use-live.ts";
import type { JobRef } from "../card/job-ref.ts";
import { Button } from "../ui/button.tsx";
import { download } from "../ui/download.ts";
import { Empty, Pending } from "../ui/states.tsx";
import { Counts, FileDiff, PAGE_ROWS } from "./file-diff.tsx";
import { type DiffFile, filesOf } from "./files.ts";

const PAGE_FILES = 100;
/** Files past this many rows start closed. */
const OPEN_ROWS = 1500;

function Files({ files }: { files: DiffFile[] }): ReactNode {
  const [shown, setShown] = useState(PAGE_FILES);
  let rows = 0;
  return (
    <>
      {files.slice(0, shown).map((file) => {
        rows += Math.min(file.rows.length, PAGE_ROWS);
        return <FileDiff key={file.index} file={file} startsOpen={rows <= OPEN_ROWS} />;
      })}
      {files.length > shown && (
        <Button onClick={() => setShown(shown + PAGE_FILES)}>
          Show more files ({files.length - shown} left)
        </Button>
      )}
    </>
  );
}

export function DiffView({ of, head }: { of: JobRef; head: string | null }): ReactNode {
  const live = useLive(
    "card.diff",
    of,
    (it) => it.topic === "card" && it.project === of.project && it.card === of.card,
  );
  const { diff = "", commit } = live.data ?? {};
  const files = useMemo(() => filesOf(diff), [diff]);
  if (!live.data) return <Pending live={live} />;
  if (files.length === 0) {
    return (
      <Empty title="No diff so far">
        <p>It appears when a change goes to the gates.</p>
      </Empty>
    );
  }
  const total = (count: "additions" | "deletions"): number =>
    files.reduce((sum, file) => sum + file[count], 0);
  const cut = /\n\[… (\d+) more lines of the diff were cut\]\n$/.exec(diff.slice(-100))?.[1];
  return (
    <section aria-label="Diff" className="space-y-3">
      <div className="flex items-center justify-between gap-3">
        <p className="text-muted">
          {files.length} {files.length === 1 ? "file" : "files"}{" "}
          <Counts additions={total("additions")} deletions={total("deletions")} />
          {commit && ` at ${short(commit)}`}
          {commit && head && commit !== head && `. The job has since moved on to ${short(head)}.`}
        </p>
        <Button onClick={() => download(`${of.project}-${of.card}.diff`, [diff])}>Download diff</Button>
      </div>
      {cut && (
        <p className="rounded-md bg-warn-soft px-3 py-2">
          The change is too large to store whole: {cut} more lines are missing here. Read them on its branch.
        </p>
      )}
      <Files key={commit} files={files} />
    </section>
  );
}
