import type { ReactNode } from "react";
import type { StageName } from "../../../core/contracts/jobs/stages.ts";
import { isEstimated } from "../../../core/contracts/spending/defaults.ts";
import type { JobDetail, StepView } from "../../../core/contracts/views.ts";
import { marked } from "../../../core/formats/spend.ts";
import { inert } from "../../../core/formats/text.ts";
import { dollars } from "../ui/cost.ts";
import { OutsideLink } from "../ui/link.tsx";
import { Mark, type MarkKind } from "../ui/mark.tsx";
import { Section } from "../ui/text.tsx";
import { Clock, duration, Elapsed } from "../ui/time.tsx";
import type { JobRef } from "./job-ref.ts";
import { LogButton } from "./log-button.tsx";
import { PromptButton } from "./prompt-button.tsx";

/** One stay in a stage. A job comes back to some, as after a request for changes. */
interface Visit {
  key: number;
  stage: StageName;
  steps: StepView[];
}

function visitsOf({ steps, stage, wait }: JobDetail): Visit[] {
  const visits: Visit[] = [];
  for (const step of steps) {
    const last = visits.at(-1);
    if (last?.stage === step.stage) last.steps.push(step);
    else visits.push({ key: step.key, stage: step.stage, steps: [step] });
  }
  if (wait && visits.at(-1)?.stage !== stage) visits.push({ key: -1, stage, steps: [] });
  return visits;
}

/** A green gate does not make up for a red one before it. Only a retry of the same step does. */
function stateOf(steps: StepView[]): StepView["state"] {
  const latest = [...new Map(steps.map(({ name, state }) => [name, state])).values()];
  return latest.find((state) => state === "running") ?? latest.find((state) => state === "failed") ?? "ok";
}

const spentMs = ({ startedAt, endedAt }: StepView): number =>
  endedAt ? Date.parse(endedAt) - Date.parse(startedAt) : 0;

function Step({ step, of }: { step: StepView; of: JobRef }): ReactNode {
  return (
    <li className="flex gap-2">
      <Mark kind={step.state} />
      <div className="min-w-0 grow">
        <p>{inert(step.name)}</p>
        <p className="text-muted text-xs">{inert(step.summary)}</p>
        <p className="text-muted text-xs tabular-nums">
          <Clock at={step.startedAt} /> ·{" "}
          {step.endedAt ? duration(spentMs(step)) : <Elapsed since={step.startedAt} />}
          {step.costUsd !== null && ` · ${marked(dollars(step.costUsd), step.estimated)}`}
        </p>
      </div>
      <PromptButton look="quiet" of={of} step={step} />
      {step.hasLog && <LogButton step={step.key} name={step.name} />}
    </li>
  );
}

interface StageProps {
  visit: Visit;
  of: JobRef;
  current: boolean;
  waiting: boolean;
}

function Stage({ visit, of, current, waiting }: StageProps): ReactNode {
  const { stage, steps } = visit;
  const state: MarkKind = current && waiting ? "held" : stateOf(steps);
  const costUsd = steps.reduce((sum, step) => sum + (step.costUsd ?? 0), 0);
  const ms = steps.reduce((sum, step) => sum + spentMs(step), 0);
  return (
    <details open={current || steps.some((step) => step.state === "failed")} className="group">
      <summary className="flex list-none gap-2 px-3 py-2 -outline-offset-2 hover:bg-sunken">
        <Mark kind={state} />
        <span className="grow font-medium first-letter:uppercase">{stage.replace("_", " ")}</span>
        <span className="self-center text-muted text-xs tabular-nums">
          {costUsd > 0 && `${marked(dollars(costUsd), isEstimated(steps))} · `}
          {state === "held" ? "waiting" : state === "running" ? "running" : duration(ms)}
        </span>
        <span
          aria-hidden
          className={`text-muted group-open:rotate-90 ${steps.length === 0 ? "invisible" : ""}`}
        >
          ›
        </span>
      </summary>
      <ol className="space-y-2 pr-2 pb-2.5 pl-6 empty:hidden">
        {steps.map((step) => (
          <Step key={step.key} step={step} of={of} />
        ))}
      </ol>
    </details>
  );
}

export function Stages({ job, of }: { job: JobDetail; of: JobRef }): ReactNode {
  const visits = visitsOf(job);
  return (
    <Section id="timeline" title="Stages">
      <div className="box divide-y overflow-hidden">
        {visits.length === 0 && <p className="px-3 py-2 text-muted">The job is about to start.</p>}
        {visits.map((visit) => (
          <Stage
            key={visit.key}
            visit={visit}
            of={of}
            current={!job.outcome && visit === visits.at(-1)}
            waiting={job.wait !== null}
          />
        ))}
      </div>
      {job.runUrl && (
        <p className="text-xs">
          <OutsideLink url={job.runUrl}>This run in Inngest's dashboard</OutsideLink>
        </p>
      )}
    </Section>
  );
}
