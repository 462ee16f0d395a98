import type { ReactNode } from "react";
import { short } from "../../../core/contracts/card.ts";
import type { CardDetail } from "../../../core/contracts/views.ts";
import { CommentList } from "../diff/comment-list.tsx";
import { useMay } from "../shell/installation.tsx";
import { Advice } from "../tech-lead/advice.tsx";
import { Refused } from "../ui/states.tsx";
import { Prose } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";
import { AnswerForm } from "./answer-form.tsx";
import { counted } from "./counted.ts";
import { showRecord } from "./records.ts";
import { useAnswer } from "./use-answer.ts";
import { roleFor } from "./wait-options.ts";

interface Props {
  card: CardDetail;
  onChange(): void;
  /** For a list of waits: the message and the buttons, with no frame or heading. */
  compact?: boolean;
}

/** The note and the refusal live here, because both have to outlast the wait that they were about. */
export function WaitPanel({ card, onChange, compact = false }: Props): ReactNode {
  const { job } = card;
  const may = useMay();
  const { busy, refusal, note, setNote, comments, answer } = useAnswer(card, onChange);
  const wait = job?.wait ?? job?.offer;
  const needed = Boolean(job?.wait);
  const adjust = wait?.options.find(({ key }) => key === "adjust");
  const drafted = adjust ? comments.all : [];

  const form = job && wait && (
    <>
      {/* It is as tall as what replaces it, so that the diff below does not jump at a first comment. */}
      {adjust && !compact && drafted.length === 0 && may(roleFor("adjust")) && (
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
            “{adjust?.label}” sends your {counted(drafted.length, "line comment")}
          </summary>
          <CommentList comments={drafted} head={wait.commit} onDelete={(it) => comments.forget([it])} />
        </details>
      )}
      <AnswerForm
        key={`${job.id} ${wait.id}`}
        wait={wait}
        busy={busy}
        compact={compact}
        comments={drafted.length}
        note={note}
        onNote={setNote}
        onAnswer={(choice) => answer(wait, choice)}
      />
      {needed && !["merge", "promote"].includes(wait.cause) && (
        <Advice project={card.project} card={card.id} wait={wait.id} onChange={onChange} />
      )}
    </>
  );

  return (
    <>
      {wait && compact && (
        <div className="space-y-3">
          <Prose>{wait.message}</Prose>
          {form}
        </div>
      )}
      {wait && !compact && (
        <section
          aria-label={needed ? "Needs you" : "Meanwhile"}
          className={`box overflow-hidden ${needed ? "border-warn/50" : ""}`}
        >
          <div className={`space-y-1.5 px-4 py-3 ${needed ? "bg-warn-soft" : "border-b"}`}>
            <div className="flex items-baseline gap-3">
              <h2 className={`mr-auto font-semibold ${needed ? "text-warn" : ""}`}>
                {needed ? `Needs you: ${wait.cause.replaceAll("_", " ")}` : "You can answer already"}
              </h2>
              {wait.commit && <code className="text-muted text-xs">{short(wait.commit)}</code>}
              <Ago at={wait.since} />
            </div>
            <Prose>{wait.message}</Prose>
          </div>
          <div className="space-y-3 px-4 py-3">{form}</div>
        </section>
      )}
      <Refused refusal={refusal} />
    </>
  );
}
