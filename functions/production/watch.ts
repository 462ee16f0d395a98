import { Refusal } from "../../core/contracts/refusal.ts";
import type { Production } from "../../core/contracts/releases/production.ts";
import { readProduction } from "../../db/releases/productions.ts";
import { findProject, type ProjectRoutines, projectRoutines, warnUnlessGone } from "../project-routines.ts";
import { type Routine, routine } from "../routine.ts";
import type { Services } from "../services.ts";
import { checkHealth } from "./alarm.ts";
import type { Site } from "./history.ts";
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

function watch(services: Services, name: string): Routine {
  const { db, pollMs } = services;
  const closing = new AbortController();
  const { signal } = closing;
  let [lookedAt, dueAt, urgedAt, failures] = [0, Date.now() + pollMs, 0, 0];

  async function onSite<T>(work: (site: Site) => Promise<T>): Promise<T | undefined> {
    const project = await findProject(db, name);
    return project && work({ ...services, ...services.portsOf(project) });
  }

  async function look(): Promise<number> {
    const early = Math.max(dueAt, lookedAt + LEAST_GAP_MS) - Date.now();
    if (early > 0) return early;
    lookedAt = Date.now();
    dueAt = lookedAt + POLLS_A_LOOK.without * pollMs;
    const seen = await onSite((site) => track(site, signal)).catch((error) => {
      dueAt = Math.min(
        dueAt,
        (error instanceof Refusal && error.hints.retryAt) ||
          Date.now() + 2 * POLLS_A_LOOK.withEnvironments * pollMs,
      );
      throw error;
    });
    if (seen?.environments.length) dueAt = Math.min(dueAt, lookedAt + POLLS_A_LOOK.withEnvironments * pollMs);
    if (seen && isDeploying(seen)) dueAt = Math.min(dueAt, lookedAt + (lookedAt - urgedAt) / 2);
    return 0;
  }

  async function check(): Promise<number> {
    const production = await readProduction(db, name);
    if (!production) return pollMs;
    failures = (await onSite((site) => checkHealth(site, production, failures, signal))) ?? 0;
    return failures > 0 ? pollMs / DOUBT_SPEED_UP : pollMs;
  }

  const warn = warnUnlessGone(services, name, `Watching the production of ${name}`);
  // A repository that cannot be read is told of on its cards, and by doctor.
  const failed = (error: unknown): unknown => signal.aborted || error instanceof Refusal || warn(error);
  const looking = routine(POLLS_A_LOOK.without * pollMs, look, failed);
  const checking = routine(pollMs, check, failed);
  return {
    poke() {
      [dueAt, urgedAt] = [0, Date.now()];
      looking.poke();
    },
    async close() {
      closing.abort();
      await Promise.all([looking.close(), checking.close()]);
    },
  };
}

/** Keeps watching each project's production, whether or not it has a job. */
export const watchProductions = (services: Services): ProjectRoutines =>
  projectRoutines(
    services,
    () => true,
    (name) => watch(services, name),
  );
