import type { ReactNode } from "react";
import type { RedraftView } from "../../../core/contracts/projects/redraft.ts";
import { marked } from "../../../core/formats/spend.ts";
import { inert } from "../../../core/formats/text.ts";
import { CheckList } from "../doctor/checks.tsx";
import { Button } from "../ui/button.tsx";
import { dollars } from "../ui/cost.ts";
import { Mark } from "../ui/mark.tsx";
import { RemedyText } from "../ui/remedy.tsx";
import { Refused } from "../ui/states.tsx";
import { Bullets, Prose, Scrolling } from "../ui/text.tsx";
import { BoxOffer } from "./box-offer.tsx";
import { ManifestDiff } from "./manifest-diff.tsx";
import { Caution, goTo } from "./steps.tsx";
import type { Editing } from "./use-manifest.ts";
import { useRedraft } from "./use-redraft.ts";

const TITLE = "Let the agent propose a better manifest";

const marks = {
  working: "running",
  green: "ok",
  weakened: "held",
  unchanged: "held",
  red: "failed",
  failed: "failed",
} as const;

function Result({
  project,
  view,
  onSettings,
}: {
  project: string;
  view: RedraftView;
  onSettings(): unknown;
}): ReactNode {
  const { state, status, warnings, said, diff, checks, offer, costUsd, estimated } = view;
  const cost = costUsd === null ? "is unknown" : `was ${marked(dollars(costUsd), estimated)}`;
  return (
    <>
      <p role="status" className="flex gap-2.5 font-medium">
        <Mark kind={marks[state]} />
        <span className="min-w-0 whitespace-pre-wrap">
          <RemedyText quotes project={project}>
            {inert(status)}
          </RemedyText>
        </span>
      </p>
      {warnings.length > 0 && (
        <Caution>
          <Bullets items={warnings} />
        </Caution>
      )}
      {said && (
        <Scrolling label="The agent says" className="max-h-64 border-edge border-l-2 pl-3">
          <p className="text-muted text-xs">The agent says</p>
          <Prose>{said}</Prose>
        </Scrolling>
      )}
      {diff && <ManifestDiff diff={diff} />}
      <CheckList checks={checks} project={project} onFixed={onSettings} />
      {offer && (
        <BoxOffer
          project={project}
          offer={offer}
          title="What the agent suggests for the box"
          onDone={onSettings}
        />
      )}
      {state !== "working" && <p className="text-muted">The cost {cost}.</p>}
    </>
  );
}

interface Props {
  manifest: Editing;
  /** The doctor whose proof was red. */
  task: number;
  maxCostUsd: number;
  /** The project's settings have changed. */
  onSettings(): unknown;
}

/** Offers a pass after a red proof, and shows what came of it. Its proposal becomes a draft only by a click. */
export function Redraft({ manifest, task, maxCostUsd, onSettings }: Props): ReactNode {
  const { project, edit } = manifest;
  const { view, refusal, busy, start, refresh } = useRedraft(project, task);
  const proposal = view?.manifest;

  function take(text: string): void {
    edit(text);
    goTo(project, "manifest");
  }

  return (
    <section aria-label={TITLE} className="box space-y-3 px-3 py-3">
      <div className="space-y-1">
        <h3 className="font-medium">{TITLE}</h3>
        <p className="text-muted">
          It gets this manifest, what failed, and a box with the repository. It may change only the setup, the
          variables and the gates. The factory proves what it proposes, and you decide whether to commit it.
        </p>
      </div>
      {/* A proposal has to stay in view, since it is still to be taken and tried with the new settings. */}
      {view && <Result project={project} view={view} onSettings={proposal ? refresh : onSettings} />}
      <Refused refusal={refusal} project={project} />
      {!busy && (
        <div className="flex flex-wrap gap-2">
          {proposal && (
            <Button look={view.state === "green" ? "primary" : undefined} onClick={() => take(proposal)}>
              {view.state === "green" ? "Make it my draft" : "Edit it as my draft"}
            </Button>
          )}
          {view?.state !== "green" && (
            <Button onClick={start}>
              {view ? "Ask again" : "Ask the agent"}, for up to {dollars(maxCostUsd)}
            </Button>
          )}
        </div>
      )}
    </section>
  );
}
