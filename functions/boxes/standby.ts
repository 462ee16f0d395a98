import { sourceOf } from "../../adapters/git/bundles.ts";
import type { Job } from "../../core/contracts/jobs/job.ts";
import { keepsStandby, standbyOf } from "../../core/policy/boxes/standby.ts";
import { specFor } from "../effects/gates/checks.ts";
import type { EffectContext } from "../effects/handler.ts";
import { forProject, isTransient, type WorkerServices } from "../services.ts";

/** Has the next gate's box started beside an agent's. If that fails, the gate makes its own. */
export async function askForStandby(context: EffectContext, agentBox: string): Promise<void> {
  const { box, job, project, warn } = context;
  await box
    .standBy?.(agentBox, specFor(context, standbyOf(job), job.base), project.setupCredentials)
    .catch((error) => isTransient(error) || warn(`Preparing the gate's box of job ${job.id}`, error));
}

/** Sends the job's head to the sandbox while it is being inspected. If that fails, the gate tries again and says why. */
export async function sendHeadAhead(context: EffectContext): Promise<void> {
  const { box, job } = context;
  // Checks that have run ahead most likely spare the job a box.
  if (job.gates.ahead) return;
  await box.sendAhead?.(specFor(context, standbyOf(job), job.head), sourceOf(context)).catch(() => {});
}

/** Removes the standby of a job that is no longer on its way to a gate. If that fails, the reaper does it. */
export async function dropStandby(services: WorkerServices, job: Job): Promise<void> {
  if (keepsStandby(job)) return;
  try {
    const { box } = await forProject(services, job.project);
    if (box.standBy) await box.remove(standbyOf(job));
  } catch (error) {
    if (!isTransient(error)) services.warn(`Removing the standby box of job ${job.id}`, error);
  }
}
