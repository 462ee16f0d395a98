import type { Effect, EffectKind, EffectOf, ResultOf } from "../contracts/jobs/effect.ts";
import type { Job, Outcome, PinnedJob, Sleep, StageName } from "../contracts/jobs/job.ts";
import type { Answer, Cause, OptionKey, Question, WaitOption } from "../contracts/jobs/wait.ts";

export type Decision =
  | { do: Effect }
  | { ask: Question }
  | { watch: Omit<Sleep, "offer">; offer?: Question }
  | { queue: string }
  | { go: StageName }
  | { end: Outcome; message: string };

/**
 * One part of the line. Its functions change the kernel's private copy of the job. Those for results and
 * answers may return a decision, and otherwise leave the next move to `decide`.
 */
export interface Stage {
  decide(job: PinnedJob): Decision;
  results?: { [K in EffectKind]?: (job: PinnedJob, result: ResultOf<K>, effect: EffectOf<K>) => Verdict };
  answers?: { [K in OptionKey]?: (job: PinnedJob, answer: Answer, cause: Cause) => Verdict };
}

export type Verdict = Exclude<Decision, { do: Effect } | { queue: string }> | undefined;

/** A question that can at least be resumed or skipped. */
export function stuck(cause: Cause, message: string, ...more: WaitOption[]): { ask: Question } {
  const options: WaitOption[] = [{ key: "resume", label: "Resume" }, ...more, { key: "skip", label: "Skip" }];
  return { ask: { cause, message, options } };
}

export const boxId = (job: Job, suffix: string | number): string => `${job.id}-${suffix}`;

export const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join("\n");
