import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import type { CardDetail } from "../../../core/contracts/views.ts";
import { DiffView } from "../diff/diff-view.tsx";
import { LogView } from "../log/log-view.tsx";
import { setQuery } from "../ui/routes.ts";
import { Prose } from "../ui/text.tsx";
import { Overview } from "./overview.tsx";
import { TABS_ID } from "./records.ts";

export function CardTabs({ card }: { card: CardDetail }): ReactNode {
  const query = useSearchParams();
  const earlier = card.earlierJobs.find(({ id }) => id === query.get("job"));
  const current = earlier ? null : card.job;
  const job = earlier ?? current;
  const of = job && { project: card.project, card: card.id, job: job.id };
  const pullBody = current?.pullRequest?.body;

  const overview = { key: "overview", label: "Overview", view: <Overview card={card} /> };
  const tabs = [
    overview,
    { key: "log", label: "Log", view: of && <LogView of={of} steps={current?.steps ?? []} /> },
    { key: "diff", label: "Diff", view: of && <DiffView of={of} head={job.head} /> },
    {
      key: "pull",
      label: "Pull request",
      view: pullBody && <Prose className="box p-4 font-mono text-xs">{pullBody}</Prose>,
    },
  ].filter(({ view }) => view);
  const shown = tabs.find(({ key }) => key === query.get("tab")) ?? overview;

  return (
    <div id={TABS_ID} tabIndex={-1} className="min-w-0 scroll-mt-16 space-y-4 outline-none">
      {tabs.length > 1 && (
        <nav aria-label="Card" className="flex gap-5 border-b">
          {tabs.map(({ key, label }) => (
            <button
              key={key}
              type="button"
              aria-current={key === shown.key ? "page" : undefined}
              onClick={() =>
                setQuery(key === overview.key ? { tab: null, job: null, step: null } : { tab: key })
              }
              className="-mb-px border-transparent border-b-2 pb-2 font-medium text-muted hover:text-ink aria-[current]:border-ink aria-[current]:text-ink"
            >
              {label}
            </button>
          ))}
        </nav>
      )}
      {earlier && shown !== overview && (
        <Prose className="rounded-md bg-accent-soft px-3 py-2">{`This is from an earlier job. ${earlier.status}`}</Prose>
      )}
      {shown.view}
    </div>
  );
}
