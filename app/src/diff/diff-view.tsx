import { type ReactNode, useMemo } from "react";
import { short } from "../../../core/contracts/card.ts";
import type { CardDetail, JobView } from "../../../core/contracts/views.ts";
import { useLive } from "../api/use-live.ts";
import { counted } from "../card/counted.ts";
import { roleFor } from "../card/wait-options.ts";
import { useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { download } from "../ui/download.ts";
import { Empty, Pending } from "../ui/states.tsx";
import { CommentList } from "./comment-list.tsx";
import { Counts } from "./counts.tsx";
import { DiffFiles } from "./diff-files.tsx";
import { parseChange } from "./files.ts";
import { Findings, isAt } from "./findings.tsx";
import { SendBar } from "./send-bar.tsx";
import { useComments } from "./use-comments.ts";

interface Props {
  card: CardDetail;
  /** The card's job, or an earlier one. */
  job: JobView;
  onChange(): void;
}

/** A diff can be megabytes, so it is not read again at each change of the card. Give it a `key` for each commit. */
export function DiffView({ card, job, onChange }: Props): ReactNode {
  const of = { project: card.project, card: card.id, job: job.id };
  const live = useLive("card.diff", of, () => false);
  const { diff = "", commit } = live.data ?? {};
  const { files, cutLines } = useMemo(() => parseChange(diff), [diff]);
  const comments = useComments(of);
  const open = useMay()(roleFor("adjust")) && !job.outcome && !card.job?.merged;
  const drafts = useMemo(() => (open && commit ? { commit, comments } : null), [open, commit, comments]);
  // A finding's line number holds only for the commit that was reviewed.
  const isReviewed = job.id === card.job?.id && commit === card.job.change?.commit;
  const review = isReviewed ? card.job?.review : null;
  const findings = useMemo(() => review?.findings ?? [], [review]);
  const unplaced = useMemo(
    () => findings.filter((it) => !files.some((file) => file.rows.some((row) => isAt(it, file, row)))),
    [findings, files],
  );
  if (!live.data) return <Pending live={live} />;
  if (files.length === 0) {
    return (
      <Empty title={job.outcome ? "This job left no diff" : "No diff so far"}>
        {!job.outcome && <p>It appears when a pass has ended with a change.</p>}
      </Empty>
    );
  }
  const total = (count: "additions" | "deletions"): number =>
    files.reduce((sum, file) => sum + file[count], 0);
  const outdated = drafts ? comments.all.filter((it) => it.commit !== commit) : [];
  return (
    <section aria-label="Diff">
      <div className="space-y-3">
        <div className="flex items-center justify-between gap-3">
          <p className="text-muted">
            {counted(files.length, "file")}{" "}
            <Counts additions={total("additions")} deletions={total("deletions")} />
            {commit && ` at ${short(commit)}.`}
            {commit &&
              job.head &&
              commit !== job.head &&
              ` The job has since moved on to ${short(job.head)}.`}
            {drafts && " Choose a line's number to comment on it."}
          </p>
          <Button onClick={() => download(`${of.project}-${of.card}.diff`, [diff])}>Download diff</Button>
        </div>
        {cutLines > 0 && (
          <p className="rounded-md bg-warn-soft px-3 py-2">
            The change is too large to store whole: {cutLines} more lines are missing here. Read them on its
            branch.
          </p>
        )}
        <Findings findings={unplaced} />
        {outdated.length > 0 && (
          <CommentList comments={outdated} head={commit ?? null} onDelete={(it) => comments.forget([it])} />
        )}
      </div>
      <DiffFiles key={commit} files={files} findings={findings} drafts={drafts} />
      {drafts && <SendBar card={card} onChange={onChange} />}
    </section>
  );
}
