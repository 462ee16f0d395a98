import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect } from "react";
import type { CardDetail } from "../../../core/contracts/views.ts";
import { useMay } from "../shell/installation.tsx";
import { CardThread } from "../thread/card-thread.tsx";
import type { LiveThread } from "../thread/use-thread.ts";
import { Button } from "../ui/button.tsx";
import { jobCost } from "../ui/cost.ts";
import { TextLink } from "../ui/link.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { cardPath } from "../ui/routes.ts";
import { Bullets, Prose, Section } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { Delivery } from "./delivery.tsx";
import { DownloadWork } from "./download-work.tsx";
import { Conditions, Criteria, Gates } from "./evidence.tsx";
import { showRecord } from "./records.ts";
import { Stages } from "./stages.tsx";

function RelatedCards({ card: { project, parent, dependsOn, job } }: { card: CardDetail }): ReactNode {
  const kinds = {
    "Part of": parent === null ? [] : [parent],
    "Depends on": dependsOn,
    "Split into": job?.children ?? [],
  };
  return Object.entries(kinds)
    .filter(([, ids]) => ids.length > 0)
    .map(([kind, ids]) => (
      <p key={kind} className="flex flex-wrap gap-x-3">
        <span className="font-semibold">{kind}</span>
        {ids.map((id) => (
          <TextLink key={id} href={cardPath(project, id)}>
            #{id}
          </TextLink>
        ))}
      </p>
    ));
}

function EarlierJobs({ card: { project, id, earlierJobs } }: { card: CardDetail }): ReactNode {
  const may = useMay();
  if (earlierJobs.length === 0) return null;
  return (
    <Section title="Earlier jobs">
      <ul className="box divide-y">
        {earlierJobs.map((job) => (
          <li key={job.id} className="flex flex-wrap items-center gap-2 px-4 py-3">
            <div className="grow basis-56">
              <Prose>{job.status}</Prose>
              <p className="text-muted text-xs">
                <Moment at={job.updatedAt} /> · {job.outcome} · {jobCost(job)}
              </p>
            </div>
            <Button onClick={() => showRecord("log", { job: job.id })}>Its log</Button>
            {job.hasDiff && <Button onClick={() => showRecord("diff", { job: job.id })}>Its diff</Button>}
            {job.hasWork && may("operator") && <DownloadWork project={project} card={id} job={job.id} />}
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Overview({ card, thread }: { card: CardDetail; thread: LiveThread }): ReactNode {
  const { job } = card;
  // A query parameter is used, since the browser would look for a fragment before the card has loaded.
  const part = useSearchParams().get("at");
  useEffect(() => {
    const section = part && document.getElementById(part);
    if (!section) return;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  }, [part]);
  return (
    <div
      className={`grid grid-cols-1 items-start gap-6 ${job ? "md:grid-cols-[minmax(0,1fr)_20rem]" : "max-w-3xl"}`}
    >
      <div className="space-y-6">
        <RelatedCards card={card} />
        {job && job.warnings.length > 0 && (
          <div className="rounded-lg border border-warn/40 bg-warn-soft px-4 py-3">
            <Section title="Warnings">
              <Bullets items={job.warnings} />
            </Section>
          </div>
        )}
        <CardThread card={card} live={thread} />
        {job && (
          <>
            <Delivery card={card} />
            <Gates job={job} of={{ project: card.project, card: card.id, job: job.id }} />
            <Criteria job={job} />
            <Conditions job={job} />
          </>
        )}
        {job?.plan && job.wait?.cause !== "plan" && (
          <Section title="Plan">
            <div className="box px-4 py-3">
              <Markdown>{job.plan}</Markdown>
            </div>
          </Section>
        )}
        <EarlierJobs card={card} />
      </div>
      {job && <Stages key={job.id} job={job} of={{ project: card.project, card: card.id, job: job.id }} />}
    </div>
  );
}
