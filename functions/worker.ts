import type { ChangeNotice } from "../core/contracts/views.ts";
import { markForwarded, unforwardedEvents } from "../db/events.ts";
import { schedule } from "../db/scheduler.ts";
import { announceJobs } from "./announcer.ts";
import type { Engine } from "./engine/port.ts";
import { sweep } from "./engine/sweep.ts";
import { reap } from "./reaper.ts";
import { routine } from "./routine.ts";
import type { Services } from "./services.ts";
import { startTasks } from "./tasks/runner.ts";
import { createWatcher } from "./watcher.ts";

/** Notifications make things prompt. This is only for those that get lost. */
const POLL_MS = 2000;
const REAP_MS = 30_000;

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
  const chores: { name: string; on: ChangeNotice["topic"][]; everyMs?: number; work(): Promise<unknown> }[] =
    [
      { name: "Scheduling", on: ["card", "board"], work: () => schedule(services.db, slots) },
      { name: "Sweeping", on: ["card"], work: () => sweep(services, engine) },
      { name: "Watching", on: ["card"], work: watcher.scan },
      { name: "Announcing", on: ["card"], work: () => announceJobs(services) },
      { name: "Starting tasks", on: ["task"], work: () => startTasks(services, engine) },
      { name: "Forwarding events", on: ["board"], work: () => forwardEvents(services, engine) },
      { name: "Removing old boxes", on: [], everyMs: REAP_MS, work: () => reap(services) },
    ];
  const routines = chores.map(({ name, on, everyMs = POLL_MS, work }) => ({
    on,
    ...routine(everyMs, work, (error) => services.warn(name, error)),
  }));
  const unsubscribe = services.changes.subscribe(({ topic }) => {
    for (const { on, poke } of routines) if (on.includes(topic)) poke();
  });
  return async () => {
    unsubscribe();
    await Promise.all([engine.close(), ...routines.map(({ close }) => close())]);
    await watcher.close();
  };
}
