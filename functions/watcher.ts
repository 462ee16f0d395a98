import { setTimeout as sleep } from "node:timers/promises";
import type { Happening } from "../core/contracts/jobs/fact.ts";
import type { Job, OpenEffect } from "../core/contracts/jobs/job.ts";
import { explain, Refusal } from "../core/contracts/refusal.ts";
import { followed, liveBox } from "../core/lifecycle/kernel.ts";
import { followedJobs, showProgress } from "../db/jobs/jobs.ts";
import { readJob, record } from "../db/jobs/journal.ts";
import type { Watch } from "./command.ts";
import { followOrRestart } from "./command.ts";
import { contextOf, failureOf, handlerOf, happeningOf, noteEffect } from "./effects/index.ts";
import type { Services } from "./services.ts";
import { isTransient } from "./services.ts";

/** A restarting sandbox is back sooner than this, and is not worth a fact. */
const PATIENCE_TRIES = 30;
const RETRY_MS = 1000;

async function followOnce(services: Services, job: Job, open: OpenEffect, watch: Watch): Promise<Happening> {
  const handler = handlerOf(open);
  const context = await contextOf(services, job, open);
  const result = await followOrRestart(
    async () => (await handler.follow?.(context, open.effect, watch)) ?? null,
    async () => (watch.ending.aborted ? null : handler.run(context, open.effect)),
  );
  return happeningOf(open, result);
}

async function followPatiently(
  services: Services,
  job: Job,
  open: OpenEffect,
  watch: Watch,
): Promise<Happening> {
  for (let tries = 1; ; tries++) {
    const began = Date.now();
    try {
      return await followOnce(services, job, open, watch);
    } catch (error) {
      watch.closing.throwIfAborted();
      // Patience is for one outage. A long pass may see several.
      if (Date.now() - began > PATIENCE_TRIES * RETRY_MS) tries = 1;
      const limited = error instanceof Refusal && error.hints.retryAt !== undefined;
      if (limited || !isTransient(error) || tries >= PATIENCE_TRIES) return failureOf(services, open, error);
      await showProgress(services.db, job, `${explain(error)}\nTrying again.`);
      await sleep(RETRY_MS, null, { signal: watch.closing });
      await showProgress(services.db, job, null);
    }
  }
}

async function follow(services: Services, jobId: string, key: number, watch: Watch): Promise<void> {
  // Another worker may have finished it since it was listed.
  const job = await readJob(services.db, jobId);
  const open = job && followed(job);
  if (!job || open?.key !== key) return;
  const happening = await followPatiently(services, job, open, watch);
  const after = await record(services.db, jobId, () => happening);
  noteEffect(services, job, open, happening);
  const used = liveBox(job);
  if (after && used && liveBox(after) !== used)
    await (await contextOf(services, after, open)).box.remove(used);
}

export interface Watcher {
  /** Takes on every launched effect that nobody follows, and passes on stops. */
  scan(): Promise<void>;
  close(): Promise<void>;
}

/** Follows what no step stays open for: passes, gates and deploys. It records their results. */
export function createWatcher(services: Services): Watcher {
  const closing = new AbortController();
  const watches = new Map<string, { ending: AbortController; done: Promise<unknown> }>();

  function begin(name: string, job: Job, key: number, ending: AbortController): Promise<unknown> {
    const watch = { closing: closing.signal, ending: ending.signal };
    return services.locks
      .tryHold(name, () => follow(services, job.id, key, watch))
      .catch((error) => closing.signal.aborted || services.warn(`Following job ${job.id}`, error))
      .finally(() => watches.delete(name));
  }

  return {
    async scan() {
      for (const job of await followedJobs(services.db)) {
        const key = job.open?.key ?? 0;
        const name = `follow ${job.id} ${key}`;
        const known = watches.get(name);
        const ending = known?.ending ?? new AbortController();
        if (job.ending) ending.abort();
        if (!known) watches.set(name, { ending, done: begin(name, job, key, ending) });
      }
    },
    async close() {
      closing.abort();
      await Promise.all([...watches.values()].map(({ done }) => done));
    },
  };
}
