import type { ChangeNotice, Concern } from "../core/contracts/views.ts";
import { removeOldLogs } from "../db/jobs/logs.ts";
import { schedule } from "../db/jobs/scheduler.ts";
import { liftDailyCap } from "../db/passes/spending.ts";
import { forgetKept } from "../db/projects/kept-secrets.ts";
import { markForwarded, unforwardedEvents } from "../db/work/events.ts";
import { announceJobs } from "./announcer.ts";
import type { Engine } from "./engine/port.ts";
import { sweep } from "./engine/sweep.ts";
import { createPoller } from "./poller.ts";
import { watchProductions } from "./production/watch.ts";
import { reap } from "./reaper.ts";
import { type Routine, routine } from "./routine.ts";
import type { Services } from "./services.ts";
import { startTasks } from "./tasks/runner.ts";
import { liftUsageLimits } from "./usage-limits.ts";
import { createWatcher } from "./watcher.ts";

/** Notifications make things prompt. This is only for those that get lost. */
const POLL_MS = 2000;
const REAP_MS = 30_000;
const RETENTION_MS = 60 * 60_000;

async function forwardEvents({ db, locks }: Services, engine: Engine): Promise<void> {
  await locks.tryHold("forward events", async () => {
    for (const event of await unforwardedEvents(db)) {
      await engine.forward(event);
      await markForwarded(db, event.id);
    }
  });
}

/** Starts all that the worker does beside the engine's steps. Gives the function that stops it. */
export function startWorker(services: Services, engine: Engine, slots: number): () => Promise<void> {
  const watcher = createWatcher(services);
  const poller = createPoller(services);
  const productions = watchProductions(services);
  const every = (ms: number, name: string, work: () => Promise<unknown>): Routine =>
    routine(ms, work, (error) => services.warn(name, error));
  const ofCards: Record<Exclude<Concern, "mirror" | "production">, Routine> = {
    schedule: every(POLL_MS, "Scheduling", () => schedule(services.db, slots)),
    sweep: every(POLL_MS, "Sweeping", () => sweep(services, engine)),
    watch: every(POLL_MS, "Watching", watcher.scan),
    announce: every(POLL_MS, "Announcing", () => announceJobs(services)),
  };
  const tasks = every(POLL_MS, "Starting tasks", () => startTasks(services, engine));
  const events = every(POLL_MS, "Forwarding events", () => forwardEvents(services, engine));
  const projects = every(REAP_MS, "Finding projects", () => Promise.all([poller.scan(), productions.scan()]));
  const routines = [
    projects,
    ...Object.values(ofCards),
    tasks,
    events,
    every(POLL_MS, "Lifting the daily cap", () => liftDailyCap(services.db)),
    every(POLL_MS, "Lifting usage limits", () => liftUsageLimits(services)),
    every(REAP_MS, "Removing old boxes and caches", () => reap(services)),
    every(REAP_MS, "Forgetting replaced credentials", () => forgetKept(services.db)),
    every(
      RETENTION_MS,
      "Removing old logs",
      async () => services.keepLogsDays && (await removeOldLogs(services.db, services.keepLogsDays)),
    ),
  ];

  function concerned(change: ChangeNotice): Pick<Routine, "poke">[] {
    if (!("project" in change)) return change.topic === "task" ? [tasks] : [];
    const mirror = { poke: () => poller.poke(change.project) };
    const production = { poke: () => productions.poke(change.project) };
    const usual = { ...ofCards, mirror };
    // A look at production costs a fetch, so only a change that names it asks for one.
    if (change.topic === "card")
      return change.only?.map((concern) => ({ ...usual, production })[concern]) ?? Object.values(usual);
    if (change.topic === "deploy") return [production];
    if (change.topic === "board") return [ofCards.schedule, events, projects];
    return change.topic === "poll" ? [mirror] : [];
  }
  const unsubscribe = services.changes.subscribe((change) => {
    for (const { poke } of concerned(change)) poke();
  });
  return async () => {
    unsubscribe();
    await Promise.all([engine.close(), ...routines.map(({ close }) => close())]);
    await Promise.all([watcher.close(), poller.close(), productions.close()]);
  };
}
