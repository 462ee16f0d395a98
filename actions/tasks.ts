import { setTimeout as sleep } from "node:timers/promises";
import type { Check } from "../core/contracts/check.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { taskOutcome } from "../db/tasks.ts";
import type { Facilities } from "./action.ts";

const SLOWEST_POLL_MS = 500;

/** A task's checks, or null if it is still running after `patienceMs`. Its refusal is thrown. */
export async function awaitTask({ db }: Facilities, id: number, patienceMs: number): Promise<Check[] | null> {
  const deadline = Date.now() + patienceMs;
  for (let delay = 20; Date.now() < deadline; delay = Math.min(delay * 1.2, SLOWEST_POLL_MS)) {
    await sleep(delay);
    const outcome = await taskOutcome(db, id);
    if (outcome === undefined)
      throw new Refusal("not_found", `There is no task ${id}.`, "Tasks are kept for a day. Start it again.");
    if (outcome === null) continue;
    if ("checks" in outcome) return outcome.checks;
    throw new Refusal(outcome.refusal.code, outcome.refusal.message, outcome.refusal.remedy);
  }
  return null;
}
