import type { Job } from "../core/contracts/jobs/job.ts";
import type { Role } from "../core/ports/harness.ts";
import { sleepingOn } from "../db/jobs/jobs.ts";
import { record } from "../db/jobs/journal.ts";
import { listProjects } from "../db/projects/projects.ts";
import type { Services } from "./services.ts";

const roleOf = ({ stage, assignment: { task } }: Job): Role =>
  stage === "size" || stage === "plan" || stage === "review" ? stage : task.role;

/** Wakes the jobs that sleep on a usage limit, once their role has a key without a pause. */
export async function liftUsageLimits({ db, tokenPool, portsOf, warn }: Services): Promise<void> {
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
