import { traitsOf } from "../../core/contracts/jobs/causes.ts";
import type { Job } from "../../core/contracts/jobs/job.ts";
import type { Db } from "../../db/connect.ts";
import { addExchange } from "../../db/exchanges/exchanges.ts";
import { failedInPassing, readJob, recordUnlessAnswered } from "../../db/jobs/journal.ts";
import { readProject } from "../../db/projects/projects.ts";

/** When a rule tries the job again, if one will. */
export async function retryTime(db: Db, job: Job): Promise<number | null> {
  const { wait } = job.activity;
  const minutes = traitsOf(wait?.cause).retryMinutes?.[job.attempts.retried];
  if (!wait || !minutes) return null;
  return wait.cause !== "error" || (await failedInPassing(db, job)) ? wait.since + minutes * 60_000 : null;
}

/** Tries a stopped job again where its cause may have passed, and else has it diagnosed. Gives the time to look again. */
export async function attend(db: Db, id: string): Promise<number | null> {
  const job = await readJob(db, id);
  const wait = job?.activity.wait;
  if (!job || !wait) return null;
  const { project, card } = job;
  const at = await retryTime(db, job);
  if (at !== null && at > Date.now()) return at;
  if (at !== null)
    await recordUnlessAnswered(db, id, (now) =>
      now.activity.wait?.id === wait.id ? { type: "retried", waitId: wait.id } : null,
    );
  // A job that could not read its repository has no work to explain, and the tech-lead could not read it either.
  else if (job.pin && !traitsOf(wait.cause).selfEvident && (await readProject(db, project)).diagnosis)
    await addExchange(db, { project, card, purpose: "diagnosis", jobId: id, waitId: wait.id });
  return null;
}
