import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import type { CardDetail } from "../../../core/contracts/views.ts";
import { DiffView } from "../diff/diff-view.tsx";
import { LogView } from "../log/log-view.tsx";
import { BeforeAndAfter } from "../pictures/before-and-after.tsx";
import { Thread } from "../tech-lead/thread.tsx";
import type { LiveThread } from "../thread/use-thread.ts";
import { Markdown } from "../ui/markdown.tsx";
import { setQuery } from "../ui/routes.ts";
import { Tabs } from "../ui/tabs.tsx";
import { Prose } from "../ui/text.tsx";
import { Overview } from "./overview.tsx";
import { TABS_ID } from "./records.ts";

interface Props {
  card: CardDetail;
  thread: LiveThread;
  onChange(): void;
}

export function CardTabs({ card, thread, onChange }: Props): ReactNode {
  const query = useSearchParams();
  const earlier = card.earlierJobs.find(({ id }) => id === query.get("job"));
  const current = earlier ? null : card.job;
  const job = earlier ?? current;
  if (!job) return <Overview card={card} thread={thread} />;

  const of = { project: card.project, card: card.id, job: job.id };
  const pullBody = current?.pullRequest?.body;
  const check = current?.previewCheck;
  const overview = { key: "overview", label: "Overview", view: <Overview card={card} thread={thread} /> };
  const tabs = [
    overview,
    { key: "log", label: "Log", view: <LogView of={of} steps={current?.steps ?? []} /> },
    {
      key: "diff",
      label: "Diff",
      view: (
        <DiffView
          key={`${job.id} ${job.head} ${current?.change?.commit}`}
          card={card}
          job={job}
          onChange={onChange}
        />
      ),
    },
    {
      key: "pages",
      label: "Before and after",
      view: check && (check.pages > 0 || check.problem) && (
        <BeforeAndAfter
          key={`${job.id} ${check.key}`}
          of={of}
          baseBranch={current.baseBranch}
          check={check}
        />
      ),
    },
    {
      key: "pull",
      label: "Pull request",
      view: pullBody && (
        <section aria-label="Pull request" className="box max-w-3xl px-4 py-3">
          <h2 className="sr-only">Pull request</h2>
          <Markdown>{pullBody}</Markdown>
        </section>
      ),
    },
    { key: "lead", label: "Tech-lead", view: <Thread project={card.project} card={card.id} /> },
  ].filter(({ view }) => view);
  const shown = tabs.find(({ key }) => key === query.get("tab")) ?? overview;

  return (
    <div id={TABS_ID} tabIndex={-1} className="outline-none">
      <Tabs
        label="Card"
        tabs={tabs}
        current={shown.key}
        onChange={(tab) =>
          setQuery(tab === overview.key ? { tab: null, job: null, step: null } : { tab, at: null })
        }
      >
        {earlier && shown !== overview && (
          <Prose className="mb-3 rounded-md bg-accent-soft px-3 py-2">{`This is from an earlier job. ${earlier.status}`}</Prose>
        )}
        {shown.view}
      </Tabs>
    </div>
  );
}
