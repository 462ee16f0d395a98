import type { ReactNode } from "react";
import { short } from "../../../core/contracts/card.ts";
import type { CardDetail, WaitView } from "../../../core/contracts/views.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { Refused } from "../ui/states.tsx";
import { Prose } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";
import { useDraft } from "../ui/use-draft.ts";
import { AnswerForm, type Choice } from "./answer-form.tsx";

/** The note and the refusal live here, because both have to outlast the wait that they were about. */
export function WaitPanel({ card, onChange }: { card: CardDetail; onChange(): void }): ReactNode {
  const { project, id, job } = card;
  const [note, setNote] = useDraft(`${project}:${id}:note`);
  const { busy, refusal, attempt } = useAttempt(onChange);
  const wait = job?.wait ?? job?.offer;
  const needed = Boolean(job?.wait);

  async function answer(shown: WaitView, { option, version }: Choice): Promise<void> {
    await call("answer", {
      project,
      card: id,
      option: option.key,
      wait: shown.id,
      commit: option.commit ?? shown.commit ?? undefined,
      note: note.trim() || undefined,
      input: version ? { version } : {},
    });
    setNote(null);
  }

  return (
    <>
      {job && wait && (
        <section
          aria-label={needed ? "Needs you" : "Meanwhile"}
          className={`box overflow-hidden ${needed ? "border-warn/50" : ""}`}
        >
          <div className={`space-y-1.5 px-4 py-3 ${needed ? "bg-warn-soft" : ""}`}>
            <div className="flex items-baseline gap-3">
              <h2 className={`mr-auto font-semibold ${needed ? "text-warn" : ""}`}>
                {needed ? `Needs you: ${wait.cause.replaceAll("_", " ")}` : "You can answer already"}
              </h2>
              {wait.commit && <code className="text-muted text-xs">{short(wait.commit)}</code>}
              <Ago at={wait.since} />
            </div>
            <Prose>{wait.message}</Prose>
          </div>
          <AnswerForm
            key={`${job.id} ${wait.id}`}
            wait={wait}
            busy={busy}
            note={note}
            onNote={setNote}
            onAnswer={(choice) => attempt(() => answer(wait, choice))}
          />
        </section>
      )}
      <Refused refusal={refusal} />
    </>
  );
}
