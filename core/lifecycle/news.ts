import type { Job } from "../contracts/jobs/job.ts";
import { passingCauses } from "../contracts/jobs/wait.ts";
import { isStranded, restOf } from "../policy/merging/pull-news.ts";

// What ends a wait without an answer. None of it authorizes anything: the job only looks again.

export function noticed(job: Job, mark: string): void {
  if (restOf(job) === null && !isStranded(job)) return;
  job.noticed = mark;
  job.wait = null;
  job.sleep = null;
  if (job.enqueued) job.enqueued.until = 0;
  if (job.open) job.open.failures = 0;
  else job.resync ??= "branch";
}

/** Unlike a person's `resume`, it keeps the pinned manifest and gives no tries back. */
export function retried(job: Job, waitId: number): void {
  if (job.wait?.id !== waitId || !passingCauses.includes(job.wait.cause)) return;
  job.wait = null;
  job.attempts.retried = (job.attempts.retried ?? 0) + 1;
}
