"use client";

import { type ReactNode, useEffect, useRef, useState } from "react";
import type { Survey } from "../../../core/contracts/environments.ts";
import { inert } from "../../../core/formats/text.ts";
import { changesCards, type Live, useLive, useSteady } from "../api/use-live.ts";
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
import { Shipment } from "./shipment.tsx";

const FIRST_APPROVALS = 10;
const MOST_APPROVALS = 1000;

/** A survey reaches the repository and every environment, so it is repeated only when `progress` changes. */
function useSurvey(project: string, progress: string | undefined): Live<Survey> {
  const survey = useLive(
    "environments",
    { project },
    (signal) => signal.topic === "deploy" && signal.project === project,
  );
  const last = useRef(progress);
  useEffect(() => {
    if (last.current !== undefined && last.current !== progress) survey.reload();
    last.current = progress;
  }, [progress, survey.reload]);
  return survey;
}

function Releases({ project }: { project: string }): ReactNode {
  const [limit, setLimit] = useState(FIRST_APPROVALS);
  const live = useSteady(useLive("releases", { project, limit }, changesCards(project)));
  const survey = useSurvey(
    project,
    live.data?.underWay.map(({ card, status }) => `${card} ${status}`).join(),
  );
  const inbox = useInstallation().inbox.data?.waits ?? [];
  if (!live.data) return <Pending live={live} />;
  const { underWay, decisions, merges } = live.data;
  const waits = inbox.filter(
    (wait) => wait.project === project && underWay.some(({ card }) => card === wait.card),
  );
  const moving = underWay.filter(({ cause }) => cause === null);
  return (
    <div className="max-w-3xl space-y-7">
      <Environments live={survey} />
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
      <Section title="Release decisions">
        <Approvals
          project={project}
          approvals={decisions}
          none="Nobody has approved or rejected a release yet."
        />
      </Section>
      <Section title="Merge approvals">
        <Approvals
          project={project}
          approvals={merges}
          none="None so far. Merges by policy, or by hand on a forge, are not listed."
        />
      </Section>
      {Math.max(decisions.length, merges.length) === limit && limit < MOST_APPROVALS && (
        <Button onClick={() => setLimit(limit * 10)}>Show earlier ones</Button>
      )}
    </div>
  );
}

export function ReleasesPage(): ReactNode {
  return <ProjectFrame>{(project) => <Releases project={project} />}</ProjectFrame>;
}
