import type { OptionKey, WaitOption } from "./wait.ts";

interface CauseTraits {
  /** All that such a wait may offer. */
  options: readonly OptionKey[];
  /** What people read, where the cause's own name will not do. */
  label?: string;
  /** Nothing has gone wrong. A person only has to decide. */
  decision?: true;
  /** Its message says what to do, so the tech-lead is not paid to explain it. */
  selfEvident?: true;
  /** The cause may pass by itself. These are the minutes before each try without a person, and none is paid for twice. */
  retryMinutes?: number[];
  /** What on the pull request ends the wait, beside a merge or its closing. Each value includes the ones before it. */
  endedBy?: "a push" | "a comment" | "checks and reviews";
  /** Another card's release may settle it. */
  aboutRelease?: true;
  /** A pass that writes follows its `resume`, so a note reaches the agent. */
  backToWork?: true;
  /** A writer's reply on the issue answers it, so the issue shows what is asked. */
  answeredByReply?: true;
}

const usual = ["resume", "skip"] as const;
const orContinue = [...usual, "continue"] as const;

const table = {
  merge: {
    options: ["merge", "adjust", "discard"],
    decision: true,
    selfEvident: true,
    endedBy: "checks and reviews",
  },
  promote: {
    options: ["approve", "reject", "resume"],
    label: "release",
    decision: true,
    selfEvident: true,
    aboutRelease: true,
  },
  floor: { options: usual, selfEvident: true },
  manifest: { options: usual, selfEvident: true },
  credentials: { options: usual, selfEvident: true },
  unclear: { options: usual, selfEvident: true, answeredByReply: true },
  plan: { options: ["continue", "adjust", "skip"], decision: true, selfEvident: true, answeredByReply: true },
  question: { options: usual, decision: true, selfEvident: true, backToWork: true, answeredByReply: true },
  taken: { options: usual, label: "taken over", decision: true, selfEvident: true },
  ticket: { options: usual, selfEvident: true },
  budget: { options: orContinue, selfEvident: true },
  base_red: { options: orContinue },
  base_branch: { options: orContinue, selfEvident: true },
  no_change: { options: usual, backToWork: true },
  unfinished: { options: usual },
  left_out: { options: orContinue },
  gates: { options: orContinue, endedBy: "a comment", backToWork: true },
  memory: { options: orContinue },
  network: { options: orContinue },
  conflict: { options: usual, endedBy: "a push", backToWork: true },
  feedback: { options: usual, backToWork: true },
  secret: { options: [...usual, "push"] },
  forge: { options: [...usual, "adjust"], endedBy: "checks and reviews" },
  ci: { options: [...usual, "adjust", "merge"], label: "CI", endedBy: "checks and reviews" },
  deploy: { options: [...usual, "rollback", "revert"], aboutRelease: true },
  release: { options: usual, aboutRelease: true },
  pass_lost: { options: usual },
  model: { options: usual, retryMinutes: [15, 60, 180] },
  box: { options: usual, retryMinutes: [2, 15, 60] },
  error: { options: usual, retryMinutes: [10, 60, 180] },
} satisfies Record<string, CauseTraits>;

/** Why a job waits for a person. */
export type Cause = keyof typeof table;

/** An option that the table allows for this cause. */
export type OptionFor<C extends Cause> = WaitOption<(typeof table)[C]["options"][number]>;

/** It takes any text, since the API's causes also name the waits that end by themselves. Those have no traits. */
export const traitsOf = (cause: string | null | undefined): Partial<CauseTraits> =>
  table[cause as Cause] ?? {};

export const causeLabel = (cause: string): string => traitsOf(cause).label ?? cause.replaceAll("_", " ");
