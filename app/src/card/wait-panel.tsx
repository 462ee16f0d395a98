import type { ReactNode } from "react";
import { short } from "../../../core/contracts/card.ts";
import { causeLabel, traitsOf } from "../../../core/contracts/jobs/causes.ts";
import type { CardDetail } from "../../../core/contracts/views.ts";
import { CommentList } from "../diff/comment-list.tsx";
import { useMay } from "../shell/installation.tsx";
import { Advice } from "../tech-lead/advice.tsx";
import { Form } from "../ui/forms/form.tsx";
import { Remedy } from "../ui/remedy.tsx";
import { Refused } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { AnswerForm } from "./answer-form.tsx";
import { counted } from "./counted.ts";
import { EvidenceSummary } from "./evidence-summary.tsx";
import { showRecord } from "./records.ts";
import { useAnswer } from "./use-answer.ts";
import { offersMerge, roleFor } from "./wait-options.ts";
import { leadOf, WaitSubject } from "./wait-subject.tsx";

/** A decision is no failure, so it does not get the colour of one. */
const looks = {
  decision: { frame: "border-accent/50", head: "bg-accent-soft", title: "text-accent" },
  problem: { frame: "border-warn/50", head: "bg-warn-soft", title: "text-warn" },
  offer: { frame: "", head: "border-b", title: "" },
};

interface Props {
  card: CardDetail;
  onChange(): void;
  /** For a list of waits: the message and the buttons, with no frame or heading. */
  compact?: boolean;
}

/** The note and the refusal are kept here, because both have to outlast the wait that they were about. */
export function WaitPanel({ card, onChange, compact = false }: Props): ReactNode {
  const { job } = card;
  const may = useMay();
  const answering = useAnswer(card, onChange);
  const { wait, toAgent, refusal, comments } = answering;
  const needed = Boolean(job?.wait);
  const look = needed ? looks[traitsOf(wait?.cause).decision ? "decision" : "problem"] : looks.offer;
  const [sender] = toAgent;
  const drafted = job?.merged ? [] : comments.all;
  const message = wait && (
    <Remedy quotes project={card.project}>
      {leadOf(wait)}
    </Remedy>
  );

  const form = job && wait && (
    <>
      {!compact && offersMerge(wait) && <EvidenceSummary card={card} />}
      <WaitSubject card={card} wait={wait} plan={answering.plan} />
      {/* This hint is as tall as what replaces it, so that the diff below does not jump at the first comment. */}
      {sender && job.change && !compact && drafted.length === 0 && may(roleFor(sender.key)) && (
        <p className="text-muted">
          Comment on{" "}
          <button type="button" className="link" onClick={() => showRecord("diff", {})}>
            lines of the diff
          </button>
          , or write a note.
        </p>
      )}
      {drafted.length > 0 && (
        <details className="open:space-y-2">
          <summary className="text-muted">
            {sender ? `“${sender.label}” sends your` : "No option here sends your"}{" "}
            {counted(drafted.length, "line comment")}
          </summary>
          <CommentList comments={drafted} head={wait.commit} onDelete={(it) => comments.forget([it])} />
        </details>
      )}
      <AnswerForm key={job.id} wait={wait} answering={answering} merged={job.merged} compact={compact} />
      {needed && !traitsOf(wait.cause).decision && (
        <Advice project={card.project} card={card.id} wait={wait.id} onChange={onChange} />
      )}
    </>
  );

  return (
    <Form refusal={refusal} className="space-y-3 empty:hidden">
      {wait && compact && (
        <div className="space-y-3">
          {message}
          {form}
        </div>
      )}
      {wait && !compact && (
        <section
          aria-label={needed ? "Needs you" : "Meanwhile"}
          className={`box overflow-hidden ${look.frame}`}
        >
          <div className={`space-y-1.5 px-4 py-3 ${look.head}`}>
            <div className="flex items-baseline gap-3">
              <h2 className={`mr-auto font-semibold ${look.title}`}>
                {needed ? `Needs you: ${causeLabel(wait.cause)}` : "You can answer already"}
              </h2>
              {wait.commit && <code className="text-muted text-xs">{short(wait.commit)}</code>}
              <Ago at={wait.since} />
            </div>
            {message}
          </div>
          <div className="space-y-3 px-4 py-3">{form}</div>
        </section>
      )}
      <Refused refusal={refusal} project={card.project} />
    </Form>
  );
}
