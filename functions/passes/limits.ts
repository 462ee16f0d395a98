import type { Job } from "../../core/contracts/jobs/job.ts";
import type { Role } from "../../core/ports/harness.ts";
import { record } from "../../db/jobs/journal.ts";
import { sleepingOn } from "../../db/jobs/lists.ts";
import { liftDailyCap } from "../../db/passes/spending.ts";
import { listProjects } from "../../db/projects/projects.ts";
import type { WorkerServices } from "../services.ts";
import type { WorkOutcome } from "../work/kind.ts";
import { POLL_MS } from "../work/runner.ts";

const roleOf = ({ stage, assignment: { task } }: Job): Role =>
  stage === "size" || stage === "plan" || stage === "review" ? stage : task.role;

/** Wakes the jobs that sleep on a usage limit, once their role has a key without a pause. */
async function liftUsageLimits({ db, tokenPool, portsOf, warn }: WorkerServices): Promise<void> {
  const sleepers = await sleepingOn(db, "usage_limit");
  const projects = sleepers.length > 0 ? await listProjects(db) : [];
  const lift = async (job: Job): Promise<void> => {
    const project = projects.find(({ name }) => name === job.project);
    const keys = project ? await tokenPool.keys(portsOf(project).agents[roleOf(job)].credentials) : [];
    if (keys.some(({ pausedUntil }) => pausedUntil === null))
      await record(db, job.id, ({ seq }) => (seq === job.seq ? { type: "key_freed" } : null));
  };
  for (const job of sleepers) await lift(job).catch((error) => warn(`Waking job ${job.id}`, error));
}

/** It looks again for as long as any job sleeps on a limit, since an add-on's key can be freed without notice. */
export async function liftLimits(services: WorkerServices): Promise<WorkOutcome<"limits"> | undefined> {
  const { db } = services;
  await liftDailyCap(db);
  await liftUsageLimits(services);
  const sleepers = [...(await sleepingOn(db, "daily_cap")), ...(await sleepingOn(db, "usage_limit"))];
  return sleepers.length > 0 ? { againAt: Date.now() + POLL_MS } : undefined;
}
