import { boxOfExchange, EXCHANGE_PREFIX } from "../../core/contracts/exchange.ts";
import { activeStates, boxOfPreview, PREVIEW_PREFIX } from "../../core/contracts/previews.ts";
import { liveBoxes } from "../../core/lifecycle/kernel.ts";
import { cacheKeyOf, projectOfCacheKey } from "../../core/policy/boxes/cache-key.ts";
import { keepsStandby, standbyOf } from "../../core/policy/boxes/standby.ts";
import { findExchange } from "../../db/exchanges/exchanges.ts";
import { readJob } from "../../db/jobs/journal.ts";
import { liveJobs } from "../../db/jobs/lists.ts";
import { findPreview } from "../../db/previews/previews.ts";
import { listProjects } from "../../db/projects/projects.ts";
import { findWork } from "../../db/work/queue.ts";
import { projectsBeingChecked } from "../../db/work/tasks.ts";
import { isTransient, type WorkerServices } from "../services.ts";

async function isNeeded({ db }: WorkerServices, boxId: string): Promise<boolean> {
  const [owner = "", id = ""] = boxId.split("-");
  if (owner === "task") return Boolean((await findWork(db, Number(id)))?.dueAt);
  if (owner === PREVIEW_PREFIX) {
    const preview = await findPreview(db, { jobId: id });
    return preview !== null && activeStates.includes(preview.state) && boxOfPreview(preview) === boxId;
  }
  if (owner.startsWith(EXCHANGE_PREFIX)) {
    const exchange = await findExchange(db, owner);
    return exchange?.state === "open" && boxOfExchange(exchange) === boxId;
  }
  const job = await readJob(db, owner);
  if (!job) return false;
  return boxId === standbyOf(job) ? keepsStandby(job) : liveBoxes(job).includes(boxId);
}

/** A mirror is listed before the keys are read, so a new one is never taken. */
async function removeCaches(services: WorkerServices, report: (error: unknown) => void): Promise<void> {
  const { db, mirrors, boxes } = services;
  const mirrored = await mirrors.list();
  // The candidates come first, since one stops being a candidate only after it has been saved.
  const keys = [...(await projectsBeingChecked(db)), ...(await listProjects(db))].map(cacheKeyOf);
  for (const key of mirrored.filter((it) => !keys.includes(it))) {
    // An effect that began before the project's address changed still works in the earlier mirror.
    if (!(await liveJobs(db, projectOfCacheKey(key))).some(({ open, activity }) => open && !activity.wait))
      await mirrors.remove(key).catch(report);
  }
  await Promise.all(boxes.map((box) => box.keepOnly?.(keys).catch(report)));
}

/**
 * Removes the boxes that crashes left behind, and the caches of repositories that no project has any more. A box is
 * listed before its owner is read, so a new one is never taken.
 */
export async function reap(services: WorkerServices): Promise<void> {
  const report = (error: unknown): void => {
    if (!isTransient(error)) services.warn("Removing old boxes and caches", error);
  };
  for (const box of services.boxes) {
    // Each by itself, since they may be on different machines.
    for (const id of (await box.list().catch(report)) ?? [])
      if (!(await isNeeded(services, id))) await box.remove(id).catch(report);
  }
  await removeCaches(services, report);
}
