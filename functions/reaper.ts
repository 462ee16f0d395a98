import { boxOfExchange, EXCHANGE_PREFIX } from "../core/contracts/exchange.ts";
import { liveBox } from "../core/lifecycle/kernel.ts";
import { findExchange } from "../db/exchanges.ts";
import { readJob } from "../db/journal.ts";
import { openTasks } from "../db/tasks.ts";
import { isTransient } from "./effects/index.ts";
import type { Services } from "./services.ts";

async function isNeeded({ db }: Services, boxId: string): Promise<boolean> {
  const [owner = "", task] = boxId.split("-");
  if (owner === "task") return (await openTasks(db, Number(task))).length > 0;
  if (owner.startsWith(EXCHANGE_PREFIX)) {
    const exchange = await findExchange(db, owner);
    return exchange?.state === "open" && boxOfExchange(exchange) === boxId;
  }
  const job = await readJob(db, owner);
  return job !== null && liveBox(job) === boxId;
}

/** Removes what crashes left behind. A box is listed before its owner is read, so a new one is never taken. */
export async function reap(services: Services): Promise<void> {
  const report = (error: unknown): void => {
    if (!isTransient(error)) services.warn("Removing old boxes", error);
  };
  for (const box of [...services.boxes, ...(services.otherBoxes ?? [])]) {
    // Each by itself, since they may be on different machines.
    for (const id of (await box.list().catch(report)) ?? [])
      if (!(await isNeeded(services, id))) await box.remove(id).catch(report);
  }
}
