import { Refusal } from "../../../core/contracts/refusal.ts";
import type { CardDetail, WaitView } from "../../../core/contracts/views.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { instructionOf } from "../diff/comments.ts";
import { useDraft } from "../ui/forms/use-draft.ts";
import { type Unsent, useUnsent } from "./use-unsent.ts";
import { type Option, reachingAgent } from "./wait-options.ts";

export interface Answering extends Unsent {
  wait: WaitView | null;
  /** The options that give the note and the line comments to the agent. */
  toAgent: Option[];
  busy: boolean;
  refusal?: Refusal;
  /** The version that the person typed in place of the proposed one. */
  version: string;
  setVersion(version: string): void;
  answer(option: Option): void;
}

const nothingToChange = (): Refusal =>
  new Refusal(
    "invalid",
    "Say in the note what the agent should change.",
    "Or comment on lines of the diff.",
  ).at("note");

/** Answers the wait that is shown, with what has been drafted for it. A refused answer leaves every draft as it was. */
export function useAnswer({ project, id: card, job }: CardDetail, onChange: () => void): Answering {
  const wait = job?.wait ?? job?.offer ?? null;
  const toAgent = job && wait ? reachingAgent(job, wait) : [];
  const unsent = useUnsent({ project, card, job: job?.id ?? "" });
  // The key has the cause, so that a version typed for a release is not used for its rollback.
  const [version, setVersion] = useDraft(`${project}:${card}:${job?.id}:${wait?.cause}:version`);
  const { busy, refusal, attempt } = useAttempt(onChange);

  async function send(option: Option): Promise<void> {
    if (!job || !wait) return;
    const commit = option.commit ?? wait.commit;
    const sent = toAgent.includes(option) ? unsent.comments.all : [];
    const note = instructionOf(unsent.note, sent, commit);
    if (option.key === "adjust" && !note) throw nothingToChange();
    const tagged = ["approve", "rollback"].includes(option.key) && (version.trim() || wait.proposedVersion);
    await call("answer", {
      project,
      card,
      job: job.id,
      wait: wait.id,
      option: option.key,
      commit: commit ?? undefined,
      note: note || undefined,
      input: tagged ? { version: tagged } : {},
    });
    unsent.setNote("");
    setVersion(null);
    unsent.comments.forget(["merge", "discard", "skip"].includes(option.key) ? unsent.comments.all : sent);
  }

  const answer = (option: Option): Promise<void> => attempt(() => send(option));
  return { ...unsent, wait, toAgent, busy, refusal, version, setVersion, answer };
}
