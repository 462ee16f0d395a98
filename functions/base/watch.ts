import { Refusal } from "../../core/contracts/refusal.ts";
import { nextTime } from "../../core/formats/cron.ts";
import { lastReading } from "../../db/base/readings.ts";
import { listSchedules } from "../../db/base/schedules.ts";
import { findProject } from "../../db/projects/projects.ts";
import { addProjectWork } from "../../db/work/queue.ts";
import type { WorkerServices } from "../services.ts";
import type { Try, WorkOutcome } from "../work/kind.ts";
import { isManifestProblem } from "./branch.ts";
import { watchCi } from "./red-base.ts";
import { readSchedules } from "./schedules.ts";
import { reportStillRed } from "./still-red.ts";

/** In polls. A server may ban an address that keeps sending a refused token. */
const POLLS_A_LOOK = { withCi: 3, without: 6, afterRefusedToken: 30 };
/** However many webhooks arrive, a project is fetched for this at most that often. */
const LEAST_GAP_MS = 3000;
/** A fetch costs far more than a poll, so short polls do not hurry it where nothing depends on it yet. */
const LEAST_IDLE_MS = 15_000;

/** Reads a project's base branch, whether or not it has a job: its manifest's schedules and, where that is on, its CI. */
export async function lookAtBase(
  worker: WorkerServices,
  { key, result }: Try<"base">,
): Promise<WorkOutcome<"base"> | undefined> {
  const { db, portsOf, pollMs } = worker;
  const project = await findProject(db, key);
  if (!project) return;
  const lookedAt = Date.now();
  const earliest = (result?.lookedAt ?? 0) + Math.min(pollMs, LEAST_GAP_MS);
  // A clock that was set back must not put the next look off.
  if (earliest > lookedAt && earliest <= lookedAt + LEAST_GAP_MS) return { result, againAt: earliest };

  const services = { ...worker, ...portsOf(project) };
  const read = await readSchedules(services);
  const unread = "error" in read ? read.error : null;
  const isFetched = unread === null || isManifestProblem(unread);
  const branch = "branch" in read ? read.branch : null;
  const setback = project.fixRedBase && isFetched ? await watchCi(services, branch) : null;
  if (isFetched) await reportStillRed(services);

  const { retryAt, credential } = [unread, setback].findLast((it) => it instanceof Refusal)?.hints ?? {};
  const polls = POLLS_A_LOOK[credential ? "afterRefusedToken" : project.fixRedBase ? "withCi" : "without"];
  const times = (await listSchedules(db, key)).map((it) => nextTime(it, Math.max(it.through, lookedAt)));
  const restMs = Math.max(polls * pollMs, project.fixRedBase || times.length > 0 ? 0 : LEAST_IDLE_MS);
  // A card that is not needed is archived as soon as its job has ended.
  if (project.fixRedBase && isFetched && setback === null && (await lastReading(db, key)).ci?.needless.length)
    times.push(lookedAt + LEAST_GAP_MS);
  return { result: { lookedAt }, againAt: retryAt ?? Math.min(lookedAt + restMs, ...times) };
}

/** Whatever asks for a poll, such as a webhook or a changed setting, may be news of the base branch too. */
export async function lookAtBaseIfAsked(
  { db }: WorkerServices,
  { key, version, result }: Try<"poll">,
): Promise<void> {
  if (version !== result?.version) await addProjectWork(db, "base", key);
}
