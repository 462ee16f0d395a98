import { traitsOf } from "../contracts/jobs/causes.ts";
import type { Job } from "../contracts/jobs/job.ts";
import { isStranded, restOf } from "../policy/merging/pull-news.ts";
import { wake } from "./stage.ts";

// What ends a wait without an answer. None of it authorizes anything: the job only looks again.

export function noticed(job: Job, mark: string): void {
  if (restOf(job) === null && !isStranded(job)) return;
  job.pull.noticed = mark;
  wake(job);
  if (job.pull.enqueued) job.pull.enqueued.until = 0;
  if (job.open) job.open.failures = 0;
  else job.resync ??= "branch";
}

/** Unlike a person's `resume`, it keeps the pinned manifest and gives no tries back. */
export function retried(job: Job, waitId: number): void {
  if (job.activity.wait?.id !== waitId || !traitsOf(job.activity.wait.cause).retryMinutes) return;
  wake(job);
  job.attempts.retried++;
}
