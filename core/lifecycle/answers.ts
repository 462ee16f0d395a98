import type { Cause } from "../contracts/jobs/causes.ts";
import { answerable, isPinned, type Job, type PinnedJob } from "../contracts/jobs/job.ts";
import { type Answer, commitOf } from "../contracts/jobs/wait.ts";
import { renewedAllowance } from "../policy/spending/budget.ts";
import { noAttempts } from "./create.ts";
import { follow } from "./settle.ts";
import { type Choice, wake } from "./stage.ts";
import { stages } from "./stages/index.ts";
import { answeredInTakeover } from "./takeover.ts";

/** Why an answer does not fit what the job is waiting for, or null if it does. */
export function mismatchOf(job: Job, answer: Answer): string | null {
  const wait = answerable(job);
  if (answer.jobId !== job.id) return "it was made for another job";
  if (answer.waitId !== wait?.id) return "it was made for another wait";
  const option = wait.options.find(({ key }) => key === answer.option);
  if (!option) return `this wait has no option ${answer.option}`;
  return answer.commit === commitOf(wait, option) ? null : "it was made for another commit";
}

/** These may have acted although they failed, so only trying them again under the same key is safe. */
const keepsItsKey = new Set(["pass", "merge", "tag"]);

function resume(job: Job): void {
  job.repin = true;
  job.resumedAt = job.updatedAt;
  if (job.open && keepsItsKey.has(job.open.effect.kind)) job.open.failures = 0;
  else job.open = null;
}

function skip(job: Job, person: string): void {
  if (!job.ending) {
    const merged = job.merged ? "Merged, and then " : "";
    job.ending = { outcome: "skipped", message: `${merged}${person} skipped the card.` };
    if (job.open) job.open.failures = 0;
    return;
  }
  // Ending has itself failed, and the person gives up on that too.
  if (job.open?.effect.kind === "clean_up") job.activity = { outcome: job.ending.outcome };
  job.open = null;
}

function goOn(job: PinnedJob, cause: Cause): void {
  if (cause === "budget") job.allowance = renewedAllowance(job);
  else if (cause === "base_branch" && job.otherBase) job.otherBase.accepted = true;
  else if (cause === "memory" || cause === "network") job.gates.despite[cause] = true;
  else if (cause === "base_red" || cause === "gates") job.gates.despite.redBase = true;
}

export function carryOut(job: Job, cause: Cause, choice: Choice): void {
  const { option, person } = choice;
  wake(job);
  if (cause === "ticket" && job.ticket.shown) job.ticket.shown.accepted = option === "resume";
  // Approving what is there is no reason to let the agent try again.
  if (option === "resume" || option === "adjust") job.attempts = noAttempts();
  if (option === "resume") resume(job);
  if (option === "skip") skip(job, person);
  if (!isPinned(job)) return;
  if (option === "continue") goOn(job, cause);
  if (job.takeover) follow(job, answeredInTakeover(job, job.takeover, cause, choice));
  else follow(job, stages[job.stage].answers?.[option]?.(job, choice, cause));
}

export function answered(job: Job, answer: Answer): void {
  const wait = answerable(job);
  if (wait && !mismatchOf(job, answer)) carryOut(job, wait.cause, answer);
}
