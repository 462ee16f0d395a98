"use client";

import { type ReactNode, useState } from "react";
import { inert } from "../../../core/formats/text.ts";
import type { Signal } from "../api/changes.ts";
import { changesCards, useLive, useSteady } from "../api/use-live.ts";
import { WaitList } from "../home/wait-list.tsx";
import { useInstallation } from "../shell/installation.tsx";
import { ProjectFrame } from "../shell/project-frame.tsx";
import { Button } from "../ui/button.tsx";
import { Link } from "../ui/link.tsx";
import { cardPath } from "../ui/routes.ts";
import { Pending } from "../ui/states.tsx";
import { Section } from "../ui/text.tsx";
import { Approvals } from "./approvals.tsx";
import { Environments } from "./environments.tsx";
import { ProductionAlerts } from "./production-alerts.tsx";
import { Receipts } from "./receipts.tsx";
import { useRollback } from "./rollback.tsx";
import { Shipment } from "./shipment.tsx";

const FIRST_APPROVALS = 10;
const MOST_APPROVALS = 1000;

function Releases({ project }: { project: string }): ReactNode {
  const [limit, setLimit] = useState(FIRST_APPROVALS);
  // The worker watches production, and says when the tags, an environment or a waiting card has changed.
  const changesProduction = (signal: Signal): boolean =>
    signal.topic === "production" && signal.project === project;
  const survey = useLive("environments", { project }, changesProduction);
  const changesReleases = (signal: Signal): boolean =>
    changesProduction(signal) || changesCards(project)(signal);
  const live = useSteady(useLive("releases", { project, limit }, changesReleases));
  const [dialog, rollBack] = useRollback();
  const inbox = useInstallation().inbox.data?.waits ?? [];
  if (!live.data) return <Pending live={live} />;
  const { underWay, decisions, rollbacks, merges } = live.data;
  const waits = inbox.filter(
    (wait) => wait.project === project && underWay.some(({ card }) => card === wait.card),
  );
  const moving = underWay.filter(({ cause }) => cause === null);
  return (
    <div className="max-w-3xl space-y-7">
      <ProductionAlerts project={project} />
      <Environments live={survey} onRollBack={() => rollBack(project)} />
      {dialog}
      <Section title="Merged, and on the way">
        <WaitList
          waits={waits}
          empty={
            moving.length === 0 && (
              <p className="text-muted">Nothing waits for a deployment or an approval.</p>
            )
          }
          evidence={({ card }) => <Shipment survey={survey.data} card={card} />}
        />
        <ul className="box divide-y empty:hidden">
          {moving.map(({ card, title, status }) => (
            <li key={card} className="px-4 py-2.5">
              <Link href={cardPath(project, card)} className="font-medium hover:underline">
                {inert(title)}
              </Link>
              <p className="text-muted">{inert(status)}</p>
            </li>
          ))}
        </ul>
      </Section>
      <Receipts project={project} matters={changesReleases} />
      <Section title="Release decisions">
        <Approvals
          project={project}
          entries={[...decisions, ...rollbacks].sort((a, b) => b.at.localeCompare(a.at)).slice(0, limit)}
          none="Nobody has approved or rejected a release yet."
        />
      </Section>
      <Section title="Merge approvals">
        <Approvals
          project={project}
          entries={merges}
          none="None so far. Merges by policy, or by hand on a forge, are not listed."
        />
      </Section>
      {Math.max(decisions.length + rollbacks.length, merges.length) >= limit && limit < MOST_APPROVALS && (
        <Button onClick={() => setLimit(limit * 10)}>Show earlier ones</Button>
      )}
    </div>
  );
}

export function ReleasesPage(): ReactNode {
  return <ProjectFrame>{(project) => <Releases project={project} />}</ProjectFrame>;
}
