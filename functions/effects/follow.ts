import { setTimeout as sleep } from "node:timers/promises";
import type { Happening } from "../../core/contracts/jobs/fact.ts";
import { isCutShort, type Job, type OpenEffect } from "../../core/contracts/jobs/job.ts";
import { explain } from "../../core/contracts/refusal.ts";
import { followed, liveBoxes } from "../../core/lifecycle/kernel.ts";
import { showProgress } from "../../db/jobs/jobs.ts";
import { readJob, recordResult } from "../../db/jobs/journal.ts";
import { followOrRestart } from "../boxes/command.ts";
import { forProject, isTransient, type WorkerServices } from "../services.ts";
import type { Try } from "../work/kind.ts";
import { contextOf, failureOf, handlerOf, happeningOf, noteEffect } from "./index.ts";

// Passes, gates and deploys outlast a step. This follows them, and records their results.

/** Removing an agent's box keeps a core busy, so the gate that follows gets this long to start. */
const GATE_FIRST_MS = 200;

/** Null if the job has moved on since the work was added. */
async function followedIn(
  { db }: WorkerServices,
  { input }: Try<"follow">,
): Promise<[Job, OpenEffect] | null> {
  const job = await readJob(db, input.jobId);
  const open = job && followed(job);
  return job && open?.key === input.key ? [job, open] : null;
}

async function conclude(
  services: WorkerServices,
  job: Job,
  open: OpenEffect,
  happening: Happening,
): Promise<undefined> {
  const after = await recordResult(services.db, job.id, happening);
  noteEffect(services, job, open, happening);
  const spare = after ? liveBoxes(job).filter((id) => !liveBoxes(after).includes(id)) : [];
  if (after?.activity.effect?.kind === "inspect") await sleep(GATE_FIRST_MS);
  for (const id of spare) await (await forProject(services, job.project)).box.remove(id);
}

export async function followEffect(services: WorkerServices, work: Try<"follow">): Promise<undefined> {
  const [job, open] = (await followedIn(services, work)) ?? [];
  if (!job || !open) return;
  // The journal adds this work again when the effect has to be cut short.
  const watch = { closing: work.closing, ending: isCutShort(job) ? AbortSignal.abort() : work.renewed };
  const handler = handlerOf(open.effect);
  const context = await contextOf(services, job, open);
  if (work.tries > 1) await showProgress(services.db, job, null);
  const result = await followOrRestart(
    async () => (await handler.follow?.(context, open.effect, watch)) ?? null,
    async () => (watch.ending.aborted ? null : handler.run(context, open.effect)),
  ).catch(async (error) => {
    if (isTransient(error) && !work.closing.aborted)
      await showProgress(services.db, job, `${explain(error)}\nTrying again.`);
    throw error;
  });
  return conclude(services, job, open, happeningOf(open, result));
}

export async function failEffect(
  services: WorkerServices,
  work: Try<"follow">,
  error: unknown,
): Promise<undefined> {
  const [job, open] = (await followedIn(services, work)) ?? [];
  if (job && open) await conclude(services, job, open, await failureOf(services, open, error));
}
