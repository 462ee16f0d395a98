import { explain } from "../../core/contracts/refusal.ts";
import { showProgress } from "../../db/jobs/jobs.ts";
import { type DueJob, dismiss, dueJobs, nextDue, postpone, WORKING_MS } from "../../db/jobs/runs.ts";
import type { WorkerServices } from "../services.ts";
import { jobLock } from "./driver.ts";
import type { Engine } from "./port.ts";

/** Between wake-ups that no run has taken. The first is often lost: it can outrun its `waitForEvent`. */
const WAKE_DELAYS_MS = [60, 90, 150, 250, 450, 1000, 2500, 3500];
const START_DELAYS_MS = [4000, 8000, 15_000];
const LAST_START_DELAY_MS = 30_000;
const ENGINE_DOWN_MS = 2000;
const NO_RUN =
  "The engine takes events, but starts no run. Check that Inngest can reach the worker at BEEVERFORGE_WORKER_URL.";

async function attend({ db, locks }: WorkerServices, engine: Engine, due: DueJob): Promise<void> {
  const { id, project, card, runId, parked, nudges } = due;
  const job = { jobId: id, project, card };
  if (runId === null) {
    const delay = START_DELAYS_MS[nudges] ?? LAST_START_DELAY_MS;
    if (await postpone(db, due, delay, nudges + 1)) await engine.start(job, nudges > 0);
    if (nudges >= 2) await showProgress(db, due, NO_RUN);
    return;
  }
  const delay = parked ? WAKE_DELAYS_MS[nudges] : undefined;
  if (delay !== undefined) {
    if (await postpone(db, due, delay, nudges + 1)) await engine.wake(job, due.parkedForPerson);
    return;
  }
  // The run is gone, unless it is in a long effect and so holds the job's lock.
  if (!(await postpone(db, due, WORKING_MS, nudges))) return;
  // If it lives after all, the wake-up makes it look, and it stands down.
  if (await locks.tryHold(jobLock(id), () => dismiss(db, id, runId)))
    await engine.wake(job, due.parkedForPerson);
}

/**
 * Handles every due job: deadlines, wake-ups to send or send again, and runs to replace. Gives the
 * milliseconds until it is next needed.
 */
export async function sweep(services: WorkerServices, engine: Engine): Promise<number | undefined> {
  const { db } = services;
  const due = await dueJobs(db);
  for (const job of due) {
    try {
      await attend(services, engine, job);
    } catch (error) {
      const problem = (await engine.problem()) ?? `The engine could not be reached: ${explain(error)}`;
      for (const held of due) await showProgress(db, held, `${problem}\nThe job goes on when it is back.`);
      return ENGINE_DOWN_MS;
    }
  }
  const at = await nextDue(db);
  return at ? at.getTime() - Date.now() : undefined;
}
