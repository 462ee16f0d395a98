import type { BoxTrouble, EffectOf, PassResult, PassTask } from "../contracts/jobs/effect.ts";
import type { Job, PinnedJob } from "../contracts/jobs/job.ts";
import type { WaitOption } from "../contracts/jobs/wait.ts";
import { boxCause } from "../policy/gates/box-causes.ts";
import { nextDay } from "../policy/spending/allowance.ts";
import { budgetLeft, exhausted } from "../policy/spending/budget.ts";
import { boxId, type Decision, stuck, type Verdict } from "./stage.ts";

export const LIMIT_WITHOUT_RESET_MS = 5 * 60_000;
/** With one key, about an hour. */
const MOST_UNTIMED_LIMITS = 12;
const OUTAGE_DELAYS_MS = [30_000, 120_000, 600_000];

export const overBudget = (reason: string): NonNullable<Verdict> =>
  stuck(
    "budget",
    `${reason}\nRaise the limit in the manifest and resume, or let this job continue past it.`,
    {
      key: "continue",
      label: "Continue past the limit",
    },
  );

/** A pass, if the budget allows one. */
export function pass(job: PinnedJob, task: PassTask, commit = job.head, parents = [commit]): Decision {
  const reason = exhausted(job);
  if (reason) return overBudget(reason);
  const { turns: maxTurns, usd: maxCostUsd } = budgetLeft(job);
  const { steered } = job.assignment;
  if (steered?.pass.task.role === task.role)
    return { do: { ...steered.pass, maxTurns, maxCostUsd, after: steered.key } };
  const box = boxId(job, job.seq);
  return { do: { kind: "pass", name: task.role, box, task, commit, parents, maxTurns, maxCostUsd } };
}

export function account(job: Job, result: PassResult, pass: EffectOf<"pass">): void {
  const keepsBox = result.end === "interrupted" && result.boxKept;
  job.assignment.steered = keepsBox && job.open ? { key: job.open.key, pass } : null;
  job.spend.knownUsd += result.costUsd ?? result.knownUsd ?? 0;
  job.spend.complete &&= result.costUsd !== null;
  if (result.estimated) job.spend.estimated = true;
  job.spend.turns += result.turns;
  if (result.end !== "outage") job.attempts.outage = 0;
  if (result.turns > 0) job.attempts.limit = 0;
  else if (result.untimed) job.attempts.limit++;
}

export const fixesIt: WaitOption<"continue"> = { key: "continue", label: "Continue: this ticket fixes it" };

/** The wait for a failure on the untouched base whose output says that the box lacks something. */
export function unfitBox({ project, baseBranch }: PinnedJob, what: string, output: string): Verdict {
  const lack = boxCause(output, project);
  if (!lack) return;
  const lead = `${what} fails because of the box, so ${baseBranch} may well be sound. ${lack.cause}`;
  return stuck("gates", `${lead}\n\n${output}\n\n${lack.remedy}\nThen resume.`, fixesIt);
}

export function boxTrouble(job: PinnedJob, trouble: Exclude<BoxTrouble, { end: "lost" }>): Verdict {
  if (trouble.end === "box_failed") return stuck("box", trouble.reason);
  const branch = job.baseBranch;
  const message = `${branch} cannot be set up, before any change.\n${trouble.reason}\nFix ${branch} and resume, or continue if this is the ticket that fixes it.`;
  return unfitBox(job, "Setup", trouble.reason) ?? stuck("base_red", message, fixesIt);
}

/** Whether the agent had its chance. If not, nothing counts against it and `interruption` says what follows. */
export const ranItsCourse = (result: Pick<PassResult, "end">): boolean =>
  result.end === "finished" || result.end === "unfinished";

export function interruption(job: PinnedJob, result: PassResult): Verdict {
  if (result.end === "limited" && job.attempts.limit >= MOST_UNTIMED_LIMITS)
    return stuck(
      "model",
      `The model's service gave a limit ${MOST_UNTIMED_LIMITS} times in a row and no time for its end, so waiting may not cure it: ${result.reason}\nRaise the limit with the vendor, or set another key or model, then resume.`,
    );
  if (result.followUp === "again") return;
  if (result.followUp === "memory")
    return stuck(
      "memory",
      `The box ran out of memory, and the agent could not finish.\nGive it more, then resume: beeverforge project set ${job.project} --memory-mb N`,
    );
  switch (result.end) {
    case "lost":
      return stuck(
        "pass_lost",
        "The agent's process is gone and left no result. It may already have been paid for, so it was not started again.\nResume to go on from the work and the conversation that were saved.",
      );
    case "box_failed":
    case "base_red":
      return boxTrouble(job, result);
    case "unauthorized":
      return stuck("credentials", result.reason);
    case "over_budget":
      if (result.followUp !== "daily_cap") return overBudget(result.reason);
      job.activity = { sleep: { cause: "daily_cap", until: nextDay(job.updatedAt), message: result.reason } };
      return;
    case "limited": {
      const reset = result.resetsAt ?? 0;
      const until = reset > job.updatedAt ? reset : job.updatedAt + LIMIT_WITHOUT_RESET_MS;
      job.activity = {
        sleep: { cause: "usage_limit", until, message: `A usage limit was reached: ${result.reason}` },
      };
      return;
    }
    case "outage": {
      const message = `The model's service failed: ${result.reason}`;
      const delay = OUTAGE_DELAYS_MS[job.attempts.outage++];
      if (delay === undefined) return stuck("model", `${message}\nResume once it is back.`);
      job.activity = { sleep: { cause: "retry", until: job.updatedAt + delay, message } };
      return;
    }
    default:
      return;
  }
}

/** Sends the job back to the agent. */
export function assign(job: Job, task: PassTask): { go: "implement" } {
  job.assignment.task = task;
  job.assignment.setback = null;
  job.attempts.recovery = 0;
  return { go: "implement" };
}
