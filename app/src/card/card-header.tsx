import { useSearchParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { columnLabels, otherName } from "../../../core/contracts/card.ts";
import type { CardDetail } from "../../../core/contracts/views.ts";
import { pullName } from "../../../core/formats/pulls/names.ts";
import { inert } from "../../../core/formats/text.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { ConfirmArchive } from "../board/confirm-archive.tsx";
import { otherQueue } from "../board/queues.ts";
import { useMay } from "../shell/installation.tsx";
import { EditTicket } from "../ticket/edit-ticket.tsx";
import { Owner } from "../ticket/owner.tsx";
import { Button } from "../ui/button.tsx";
import { jobCost } from "../ui/cost.ts";
import { Confirm, ConfirmButton } from "../ui/dialog.tsx";
import { OutsideLink, TextLink } from "../ui/link.tsx";
import { ColumnDot } from "../ui/mark.tsx";
import { Remedy } from "../ui/remedy.tsx";
import { boardPath, setQuery } from "../ui/routes.ts";
import { Refused } from "../ui/states.tsx";
import { DownloadWork } from "./download-work.tsx";
import { RevertCard } from "./revert-card.tsx";

function Facts({ card, onChange }: { card: CardDetail; onChange(): void }): ReactNode {
  const { column, archived, job, url, pull } = card;
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-1 text-muted">
      <span className="box flex items-center gap-1.5 rounded-full px-2.5 py-0.5 font-medium text-ink">
        <ColumnDot column={column} />
        {archived ? "Archived" : columnLabels[column]}
      </span>
      <Owner card={card} onChange={onChange} />
      {url && <OutsideLink url={url}>Its issue</OutsideLink>}
      {pull && (
        <OutsideLink url={pull.url}>
          {inert(pull.author)}'s {pullName(pull).toLowerCase()}
        </OutsideLink>
      )}
      {job && <span>{jobCost(job)}</span>}
      {job?.baseBranch && (
        <code className="text-xs">
          {job.branch} → {job.baseBranch}
        </code>
      )}
    </div>
  );
}

export function CardHeader({ card, onChange }: { card: CardDetail; onChange(): void }): ReactNode {
  const { project, id, job } = card;
  const { busy, refusal, attempt } = useAttempt(onChange);
  /** The job that Stop was pressed for. */
  const [stopping, setStopping] = useState<string | null>(null);
  const [archiving, setArchiving] = useState(false);
  const editing = useSearchParams().has("edit");
  const may = useMay();
  const column = !card.archived && otherQueue[card.column];
  const running = job !== null && job.outcome === null;
  const status = [job?.wait ? null : job?.status, card.blocked].filter(Boolean).join("\n");
  return (
    <div className="space-y-3">
      <div className="flex flex-wrap items-end justify-between gap-3">
        <div className="min-w-0 space-y-2">
          <p className="text-muted">
            <TextLink href={boardPath(project)}>{project}</TextLink> / #{id} {otherName(card)}
          </p>
          <h1 className="font-semibold text-xl">{inert(card.title)}</h1>
          <Facts card={card} onChange={onChange} />
        </div>
        {may("operator") && (
          <div className="flex flex-wrap items-start gap-2">
            <Button onClick={() => setQuery({ edit: "ticket" })}>Edit ticket</Button>
            {job?.hasWork && <DownloadWork project={project} card={id} job={job.id} />}
            {job?.takeable && (
              <ConfirmButton
                key={`take ${job.id}`}
                disabled={busy}
                label="Take over"
                consequence={`A running pass ends, and ${card.pull ? "nothing more" : "the work so far"} is pushed to ${job.branch}. The job then waits until you hand it back.`}
                onConfirm={() => attempt(() => call("card.take", { project, card: id, job: job.id }))}
              >
                Take over
              </ConfirmButton>
            )}
            {running && (
              <Button key={job.id} look="danger" disabled={busy} onClick={() => setStopping(job.id)}>
                Stop job
              </Button>
            )}
            {card.delivery && !card.delivery.revert && <RevertCard project={project} card={id} />}
            {!running && !card.archived && <Button onClick={() => setArchiving(true)}>Archive</Button>}
            {card.archived && (
              <Button
                disabled={busy}
                onClick={() => attempt(() => call("card.restore", { project, card: id }))}
              >
                Restore
              </Button>
            )}
            {job?.hasWork && !card.pull && !running && column === "todo" && (
              <Button
                disabled={busy}
                onClick={() => attempt(() => call("card.restart", { project, card: id, job: job.id }))}
              >
                Start again from its work
              </Button>
            )}
            {column && (
              <Button
                key={column}
                look={column === "todo" ? "primary" : "plain"}
                onClick={() => attempt(() => call("card.move", { project, card: id, column }))}
              >
                Move to {columnLabels[column]}
              </Button>
            )}
          </div>
        )}
      </div>
      <div role="status">
        {status && (
          <Remedy quotes project={project} className="box px-4 py-2.5">
            {status}
          </Remedy>
        )}
      </div>
      <Refused refusal={refusal} />
      {editing && <EditTicket card={card} onChange={onChange} onClose={() => setQuery({ edit: null })} />}
      {archiving && (
        <ConfirmArchive
          cards={[card]}
          onConfirm={() => attempt(() => call("card.archive", { project, card: id }))}
          onClose={() => setArchiving(false)}
        />
      )}
      {running && stopping === job.id && (
        <Confirm
          label="Stop job"
          consequence="The job ends and cannot be resumed. Its work so far is kept, and what is merged stays merged."
          onConfirm={() => attempt(() => call("card.stop", { project, card: id, job: stopping }))}
          onClose={() => setStopping(null)}
        />
      )}
    </div>
  );
}
