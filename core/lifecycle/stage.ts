import type { Cause, OptionFor } from "../contracts/jobs/causes.ts";
import type { Effect, EffectKind, EffectOf, ResultOf } from "../contracts/jobs/effect.ts";
import type { Job, Outcome, PinnedJob, Sleep } from "../contracts/jobs/job.ts";
import type { StageName } from "../contracts/jobs/stages.ts";
import type { Answer, OptionKey, Question, WaitOption } from "../contracts/jobs/wait.ts";

export const SLOT = "slot";

export type Decision =
  | { do: Effect }
  | { ask: Question }
  | { watch: Omit<Sleep, "offer">; offer?: Question }
  | { queue: string }
  | { go: StageName | "on" }
  | { end: Outcome; message: string };

/**
 * One part of the line. Its functions change the kernel's private copy of the job. Those for results and
 * answers may return a decision, and otherwise leave the next move to `decide`.
 */
export interface Stage {
  decide(job: PinnedJob): Decision;
  results?: { [K in EffectKind]?: (job: PinnedJob, result: ResultOf<K>, effect: EffectOf<K>) => Verdict };
  answers?: { [K in OptionKey]?: (job: PinnedJob, choice: Choice, cause: Cause) => Verdict };
}

/** What a person has decided: by a sealed answer or, where the cause allows it, by a reply on the issue. */
export type Choice = Pick<Answer, "option" | "person" | "commit" | "input">;

export type Verdict = Exclude<Decision, { do: Effect } | { queue: string }> | undefined;

/** A question that can at least be resumed or skipped. */
export function stuck<C extends Cause>(
  cause: C,
  message: string,
  ...more: OptionFor<C>[]
): { ask: Question } {
  const options: WaitOption[] = [{ key: "resume", label: "Resume" }, ...more, { key: "skip", label: "Skip" }];
  return { ask: { cause, message, options } };
}

export const boxId = (job: Job, suffix: string | number): string => `${job.id}-${suffix}`;

export const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join("\n");

/** Ends a wait or a sleep. The kernel then decides afresh what the job does. */
export function wake(job: Job): void {
  if (job.activity.wait || job.activity.sleep) job.activity = { effect: null };
}
