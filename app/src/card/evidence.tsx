import type { ReactNode } from "react";
import type { JobDetail } from "../../../core/contracts/views.ts";
import { useLive } from "../api/use-live.ts";
import { Findings } from "../diff/findings.tsx";
import { LogText } from "../log/log-text.tsx";
import { Bullets, Prose, Section } from "../ui/text.tsx";
import { isTelling, OtherRuns, RunArtifacts } from "./artifacts.tsx";
import { Checklist } from "./checklist.tsx";
import { counted } from "./counted.ts";
import type { JobRef } from "./job-ref.ts";
import { LogButton } from "./log-button.tsx";

const verdicts = {
  approve: "Review: approved",
  reject: "Review: rejected",
  none: "Review: no valid verdict",
};

/** A red gate shows the end of its output in place. Each gate shows its artifacts, and earlier runs' come below. */
export function Gates({ job: { gates, gateRemarks }, of }: { job: JobDetail; of: JobRef }): ReactNode {
  const { data, refusal } = useLive(
    "card.artifacts",
    of,
    (signal) => signal.topic === "card" && signal.project === of.project && signal.card === of.card,
  );
  const runs = data?.runs ?? [];
  const others = runs.filter((run) => isTelling(run) && !gates.some(({ key }) => key === run.key));
  if (gates.length === 0 && others.length === 0) return null;
  return (
    <Section id="gates" title="Gates">
      <Checklist
        items={gates.map(({ name, passed, blocking, key, why, testsRan, failedTests = [] }) => ({
          mark: passed ? "ok" : "failed",
          name: blocking ? name : `${name} (does not block)`,
          detail: [why, testsRan !== undefined && `${counted(testsRan, "test")} ran.`]
            .filter(Boolean)
            .join(" "),
          extra: <LogButton step={key} name={name} />,
          below: (
            <>
              {!passed && failedTests.length > 0 && (
                <Bullets items={failedTests.map((test) => `Failed: ${test}`)} />
              )}
              {!passed && (
                <div className="overflow-hidden rounded-md border bg-sunken">
                  <LogText key={key} log={{ ...of, key }} label={`Output of ${name}`} className="max-h-64" />
                </div>
              )}
              <RunArtifacts key={key} run={runs.find((run) => run.key === key)} name={name} />
            </>
          ),
        }))}
      />
      {gateRemarks.length > 0 && <Prose className="text-muted">{gateRemarks.join("\n")}</Prose>}
      {refusal && !data && (
        <Prose className="text-muted">{`The artifacts could not be listed. ${refusal.message}`}</Prose>
      )}
      <OtherRuns runs={others} />
    </Section>
  );
}

/** The criteria, with the review's verdict on each once there is one. */
export function Criteria({ job: { criteria, review } }: { job: JobDetail }): ReactNode {
  return (
    <>
      {review && (
        <Section id="review" title={verdicts[review.verdict]}>
          <Prose className="text-muted">{review.summary}</Prose>
          <Checklist
            items={review.criteria.map(({ text, passed, reason }) => ({
              mark: passed ? "ok" : "failed",
              name: text,
              detail: reason,
            }))}
          />
          <Findings findings={review.findings} />
        </Section>
      )}
      {criteria.length > 0 && !review?.criteria.length && (
        <Section title="Criteria">
          <Bullets items={criteria} />
        </Section>
      )}
    </>
  );
}

export function Conditions({ job: { conditions } }: { job: JobDetail }): ReactNode {
  if (conditions.length === 0) return null;
  const heldFirst = conditions.toSorted((a, b) => Number(!a.hold) - Number(!b.hold));
  return (
    <Section title="Conditions for an automatic merge">
      <Checklist
        items={heldFirst.map(({ name, hold }) => ({ mark: hold ? "held" : "ok", name, detail: hold }))}
      />
    </Section>
  );
}
