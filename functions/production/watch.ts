import type { Production } from "../../core/contracts/releases/production.ts";
import { chainOf } from "../../core/policy/releases/chain.ts";
import { findProject } from "../../db/projects/projects.ts";
import { readProduction } from "../../db/releases/productions.ts";
import { addProjectWork, findWork } from "../../db/work/queue.ts";
import { forProject, type WorkerServices } from "../services.ts";
import type { Try, WorkOutcome } from "../work/kind.ts";
import { checkHealth } from "./alarm.ts";
import { track } from "./track.ts";

/** In polls. Without environments, only a revert by hand is news. */
const POLLS_A_LOOK = { withEnvironments: 3, without: 60 };
/** However many jobs end, a project is fetched for this at most that often. */
const LEAST_GAP_MS = 500;
/** After a failed check, the next ones come this much sooner. */
const DOUBT_SPEED_UP = 2;

/** A release or a rollback is on its way. */
function isDeploying({ environments, latestRelease }: Production): boolean {
  const running = environments.find(({ production }) => production)?.running;
  return Boolean(running && latestRelease && running.commit !== latestRelease.commit);
}

export const productionRetryMs = ({ pollMs }: WorkerServices): number =>
  2 * POLLS_A_LOOK.withEnvironments * pollMs;

const isWatched = ({ rules, latestRelease }: Production): boolean =>
  latestRelease !== null && chainOf(rules).production !== null;

/** Looks at a project's tags and environments, whether or not it has a job. News of a merge or a deploy hurries it. */
export async function lookAtProduction(
  services: WorkerServices,
  { key, result, hurried, closing }: Try<"production">,
): Promise<WorkOutcome<"production"> | undefined> {
  const { db, pollMs } = services;
  const lookedAt = Date.now();
  const last = { lookedAt: 0, urgedAt: 0, ...result, ...(hurried && { urgedAt: lookedAt }) };
  // A project that was just added has been fetched a moment ago.
  const earliest = result || hurried ? last.lookedAt + LEAST_GAP_MS : lookedAt + pollMs;
  if (earliest > lookedAt) return { result: last, againAt: earliest };
  if (!(await findProject(db, key))) return;
  const seen = await track(await forProject(services, key), closing);
  if (isWatched(seen) && !(await findWork(db, { kind: "health", key })))
    await addProjectWork(db, "health", key);
  const usualMs = POLLS_A_LOOK[seen.environments.length > 0 ? "withEnvironments" : "without"] * pollMs;
  const soonerMs = isDeploying(seen) ? (lookedAt - last.urgedAt) / 2 : usualMs;
  return { result: { ...last, lookedAt }, againAt: lookedAt + Math.min(usualMs, soonerMs) };
}

/** Checks a production's health at each poll, for as long as it has a release. */
export async function watchProductionHealth(
  services: WorkerServices,
  { key, result, closing }: Try<"health">,
): Promise<WorkOutcome<"health"> | undefined> {
  const production = await readProduction(services.db, key);
  if (!production) return;
  const failures = await checkHealth(await forProject(services, key), production, result ?? 0, closing);
  const ms = services.pollMs / (failures > 0 ? DOUBT_SPEED_UP : 1);
  return isWatched(production) ? { result: failures, againAt: Date.now() + ms } : undefined;
}
