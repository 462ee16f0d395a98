import { setTimeout as sleep } from "node:timers/promises";
import type { Check } from "../core/contracts/projects/check.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import type { TaskInputs, TaskKind, TaskResults } from "../core/contracts/work.ts";
import { maskAddress } from "../core/formats/address-secrets.ts";
import { addTask, readTask } from "../db/work/tasks.ts";
import type { PanelServices } from "./action.ts";

const SLOWEST_POLL_MS = 500;
const PICKUP_MS = 5000;
const REAP_MS = 20_000;
/** The first fetch of a large repository takes a while. HTTP clients give up after five minutes. */
const FIRST_FETCH_MS = 240_000;

const noSuchTask = (id: number): Refusal =>
  new Refusal("not_found", `There is no task ${id}.`, "Tasks are kept for a day. Start it again.");

async function resultOf(
  { db }: PanelServices,
  id: number,
  patienceMs: number,
  after?: number,
): Promise<TaskResults[TaskKind] | null> {
  const deadline = Date.now() + patienceMs;
  for (let delay = 20; Date.now() < deadline; delay = Math.min(delay * 1.2, SLOWEST_POLL_MS)) {
    await sleep(delay);
    const task = await readTask(db, id);
    if (!task) throw noSuchTask(id);
    const { outcome, progress } = task;
    if (outcome && "refusal" in outcome) throw Refusal.fromBody(outcome.refusal);
    if (outcome) return outcome;
    if (after !== undefined && (progress?.version ?? 0) > after) break;
  }
  return null;
}

/** A task's checks. Null if it still runs after `patienceMs`, or with progress past `after`. Its refusal is thrown. */
export async function awaitTask(
  services: PanelServices,
  id: number,
  patienceMs: number,
  after?: number,
): Promise<Check[] | null> {
  const result = await resultOf(services, id, patienceMs, after);
  if (result && !("checks" in result)) throw noSuchTask(id);
  return result?.checks ?? null;
}

/** The worker is still at it, and another try will find more of the repository fetched. */
export class StillFetching extends Refusal {}

/** Waits for a task in the repository `repo`. */
export async function repositoryResult<K extends TaskKind>(
  services: PanelServices,
  id: number,
  { repo, remedy }: { repo: string; remedy: string },
): Promise<TaskResults[K]> {
  const problem = (await resultOf(services, id, PICKUP_MS)) ? null : await services.taskProblem();
  const result = await resultOf(services, id, problem ? PICKUP_MS : FIRST_FETCH_MS);
  if (result) return result as TaskResults[K];
  if (problem) throw new Refusal("unavailable", problem, remedy);
  throw new StillFetching("unavailable", `${maskAddress(repo)} is still being fetched.`, remedy);
}

/** Has the worker do something with the repository `repo`, and waits for the result. */
export const inRepository = async <K extends TaskKind>(
  services: PanelServices,
  kind: K,
  input: TaskInputs[K],
  waiting: { repo: string; remedy: string },
): Promise<TaskResults[K]> => repositoryResult<K>(services, await addTask(services.db, kind, input), waiting);

/** Has the worker remove the caches that no project needs. What it cannot reach now, it removes in a later round. */
export async function removeUnusedCaches(services: PanelServices): Promise<void> {
  const id = await addTask(services.db, "reap", {});
  const patienceMs = (await services.taskProblem()) ? PICKUP_MS : REAP_MS;
  await resultOf(services, id, patienceMs).catch(() => null);
}
