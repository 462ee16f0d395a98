import { Refusal } from "../../../core/contracts/refusal.ts";
import type { CardDetail, WaitView } from "../../../core/contracts/views.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { instructionOf } from "../diff/comments.ts";
import { useDraft } from "../ui/forms/use-draft.ts";
import { type PlanDraft, usePlan } from "./use-plan.ts";
import { type Unsent, useUnsent } from "./use-unsent.ts";
import { isQuestion, type Option, reachingAgent } from "./wait-options.ts";

export interface Answering extends Unsent {
  wait: WaitView | null;
  /** The options that give the note and the line comments to the agent. */
  toAgent: Option[];
  busy: boolean;
  refusal?: Refusal;
  /** The version that the person typed in place of the proposed one. */
  version: string;
  setVersion(version: string): void;
  plan: PlanDraft;
  answer(option: Option): void;
}

const nothingToChange = (): Refusal =>
  new Refusal(
    "invalid",
    "Say in the note what the agent should change.",
    "Or comment on lines of the diff.",
  ).at("note");

/** Answers the wait that is shown, with what has been drafted for it. A refused answer leaves every draft as it was. */
export function useAnswer(detail: CardDetail, onChange: () => void): Answering {
  const { project, id: card, job } = detail;
  const plan = usePlan(detail);
  const wait = job?.wait ?? job?.offer ?? null;
  const toAgent = job && wait ? reachingAgent(job, wait) : [];
  const unsent = useUnsent({ project, card, job: job?.id ?? "" });
  // The key has the cause, so that a version typed for a release is not used for its rollback.
  const [version, setVersion] = useDraft(`${project}:${card}:${job?.id}:${wait?.cause}:version`);
  const { busy, refusal, attempt } = useAttempt(onChange);

  async function send(option: Option): Promise<void> {
    if (!job || !wait) return;
    const commit = option.commit ?? wait.commit;
    const sent = toAgent.some(({ key }) => key === option.key) ? unsent.comments.all : [];
    const reply = isQuestion(wait) && option.key === "resume" ? unsent.message : null;
    const note = instructionOf(`${reply?.text ?? ""}\n\n${unsent.note}`, sent, commit);
    // A plan can also be sent back with what has been written in the thread since, which the factory checks.
    if (option.key === "adjust" && !note && wait.cause !== "plan") throw nothingToChange();
    const edits = wait.cause === "plan" && option.key === "continue" ? plan.edits : {};
    await reply?.sendFiles();
    const tagged = ["approve", "rollback"].includes(option.key) && (version.trim() || wait.proposedVersion);
    await call("answer", {
      project,
      card,
      job: job.id,
      wait: wait.id,
      option: option.key,
      commit: commit ?? undefined,
      note: note || undefined,
      input: tagged ? { version: tagged } : edits,
    });
    unsent.setNote("");
    reply?.setText(null);
    plan.forget();
    setVersion(null);
    unsent.comments.forget(["merge", "discard", "skip"].includes(option.key) ? unsent.comments.all : sent);
  }

  const answer = (option: Option): Promise<void> => attempt(() => send(option));
  return { ...unsent, wait, toAgent, busy, refusal, version, setVersion, plan, answer };
}
