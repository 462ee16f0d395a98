import type { Job } from "../../core/contracts/jobs/job.ts";
import type { Cause } from "../../core/contracts/jobs/wait.ts";
import type { Db } from "../../db/connect.ts";
import { addExchange } from "../../db/exchanges/exchanges.ts";
import { recordUnlessAnswered } from "../../db/jobs/journal.ts";
import { dueForTheLead, failedInPassing, lookAgainAt } from "../../db/jobs/stops.ts";
import { readProject } from "../../db/projects/projects.ts";

/** Minutes before each further try. The kernel's own quick tries are used up by then. */
const retryMinutes: Partial<Record<Cause, number[]>> = {
  model: [15, 60, 180],
  box: [2, 15, 60],
  error: [10, 60, 180],
};

/** No pass could add to these waits: they ask for a decision or say what to set. Past a budget, none may spend. */
const selfEvident: readonly Cause[] = [
  "merge",
  "promote",
  "unclear",
  "ticket",
  "floor",
  "manifest",
  "credentials",
  "budget",
];

/** When a rule tries the job again, if one will. */
export async function retryTime(db: Db, job: Job): Promise<number | null> {
  const { wait, attempts } = job;
  const minutes = wait && retryMinutes[wait.cause]?.[attempts.retried ?? 0];
  if (!wait || !minutes) return null;
  return wait.cause !== "error" || (await failedInPassing(db, job)) ? wait.since + minutes * 60_000 : null;
}

async function attend(db: Db, job: Job): Promise<number | null> {
  const { id, project, card, wait } = job;
  if (!wait) return null;
  const at = await retryTime(db, job);
  if (at !== null && at > Date.now()) return at;
  if (at !== null)
    await recordUnlessAnswered(db, id, (now) =>
      now.wait?.id === wait.id ? { type: "retried", waitId: wait.id } : null,
    );
  else if (!selfEvident.includes(wait.cause) && (await readProject(db, project)).diagnosis)
    await addExchange(db, { project, card, purpose: "diagnosis", jobId: id, waitId: wait.id });
  return null;
}

/** Tries a stopped job again where its cause may have passed, and else has it diagnosed. */
export async function attendStops(db: Db): Promise<void> {
  for (const job of await dueForTheLead(db)) await lookAgainAt(db, job, await attend(db, job));
}
