import type { Refusal } from "../../../core/contracts/refusal.ts";
import type { CardDetail, WaitView } from "../../../core/contracts/views.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { instructionOf } from "../diff/comments.ts";
import { type Comments, useComments } from "../diff/use-comments.ts";
import { useDraft } from "../ui/use-draft.ts";
import type { Choice } from "./answer-form.tsx";

interface Answering {
  busy: boolean;
  refusal?: Refusal;
  note: string;
  setNote(note: string): void;
  comments: Comments;
  answer(shown: WaitView, choice: Choice): void;
}

/** Answers a card's wait with what has been drafted for it. A refused answer leaves every draft as it was. */
export function useAnswer({ project, id, job }: CardDetail, onChange: () => void): Answering {
  const [note, setNote] = useDraft(`${project}:${id}:${job?.id}:note`);
  const comments = useComments({ project, card: id, job: job?.id ?? "" });
  const { busy, refusal, attempt } = useAttempt(onChange);

  async function send(shown: WaitView, { option, version }: Choice): Promise<void> {
    const commit = option.commit ?? shown.commit;
    await call("answer", {
      project,
      card: id,
      option: option.key,
      wait: shown.id,
      commit: commit ?? undefined,
      note: instructionOf(note, option.key === "adjust" ? comments.all : [], commit) || undefined,
      input: version ? { version } : {},
    });
    setNote("");
    if (["adjust", "merge", "discard"].includes(option.key)) comments.forget(comments.all);
  }

  return { busy, refusal, note, setNote, comments, answer: (...given) => attempt(() => send(...given)) };
}
