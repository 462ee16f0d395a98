import type { Happening } from "../../core/contracts/jobs/fact.ts";
import type { Job, OpenEffect } from "../../core/contracts/jobs/job.ts";
import { next } from "../../core/lifecycle/kernel.ts";
import { readJob, record, recordUnlessAnswered } from "../../db/jobs/journal.ts";
import { dismiss, park, takeUp } from "../../db/jobs/runs.ts";
import { contextOf, failureOf, handlerOf, happeningOf, noteEffect } from "../effects/index.ts";
import type { Services } from "../services.ts";
import { takeAnswer } from "./seals.ts";

/** A person may take any time. The run only looks again now and then. */
const PERSON_WAIT_MS = 7 * 86_400_000;

/** A step's result. The engine stores and shows it, so it holds nothing but the next step's name. */
export type Todo =
  | { do: "effect"; name: string }
  | { do: "end"; name: string }
  | { do: "wait"; name: string; timeoutMs: number };

/** The bodies of the loop's steps. */
export interface Driver {
  look(jobId: string, runId: string, claim: boolean): Promise<Todo>;
  perform(jobId: string, runId: string, name: string): Promise<Todo>;
  leave(jobId: string, runId: string): Promise<void>;
  /** Lets the effects that are under way record their results, and starts no more. */
  drain?(): Promise<void>;
}

export const jobLock = (jobId: string): string => `job ${jobId}`;

async function execute(services: Services, job: Job, open: OpenEffect): Promise<Happening> {
  try {
    const handler = handlerOf(open);
    const context = await contextOf(services, job, open);
    const stopped = job.ending !== null && open.effect.kind !== "clean_up";
    const result = stopped
      ? await handler.readBack?.(context, open.effect)
      : await handler.run(context, open.effect);
    return happeningOf(open, result ?? null);
  } catch (error) {
    return failureOf(services, open, error);
  }
}

export function createDriver(services: Services): Driver {
  const { db, locks } = services;
  const underWay = new Set<Promise<void>>();
  let draining = false;

  async function look(jobId: string, runId: string, claim: boolean): Promise<Todo> {
    for (;;) {
      const taken = await takeUp(db, jobId, runId, claim);
      if (!taken) return { do: "end", name: (await readJob(db, jobId))?.activity.outcome ?? "stood down" };
      if (await takeAnswer(db, jobId, services.sealPublicKey)) continue;
      const now = next(taken.job);
      if ("ended" in now) return { do: "end", name: now.ended };
      if ("do" in now) return { do: "effect", name: now.do.name };
      // On Inngest a wake-up takes longer than most effects. After a grant, `park` fails and the run goes on.
      if (taken.job.activity.wants)
        await services.schedule?.().catch((error) => services.warn("Scheduling", error));
      const until = "pause" in now ? now.pause.until : null;
      if (until !== null && until <= Date.now()) {
        await recordUnlessAnswered(db, jobId, () => ({ type: "elapsed" }));
      } else if (await park(db, jobId, runId, taken.signals, until)) {
        const name = "pause" in now ? now.pause.name : `wait for a person: ${now.wait.cause}`;
        return { do: "wait", name, timeoutMs: until === null ? PERSON_WAIT_MS : until - Date.now() };
      }
    }
  }

  async function performLocked(jobId: string, runId: string, name: string): Promise<void> {
    const seen = (await takeUp(db, jobId, runId, false))?.job;
    const now = seen && next(seen);
    // A step that is run again may find the job further on. The next step then gets the right name.
    if (!seen || !now || !("do" in now) || now.do.name !== name) return;
    const job = seen.open
      ? seen
      : await record(db, jobId, ({ seq, stage }) =>
          seq === seen.seq ? { type: "started", name, stage } : null,
        );
    if (!job?.open) return;
    const happening = await execute(services, job, job.open);
    await record(db, jobId, () => happening);
    noteEffect(services, job, job.open, happening);
  }

  return {
    look,
    async perform(jobId, runId, name) {
      // The process is about to end, and the sweep then finds the job a new run.
      if (draining) await new Promise(() => {});
      const effect = locks.hold(jobLock(jobId), () => performLocked(jobId, runId, name));
      underWay.add(effect);
      await effect.finally(() => underWay.delete(effect));
      return look(jobId, runId, false);
    },
    leave: (jobId, runId) => dismiss(db, jobId, runId),
    async drain() {
      draining = true;
      await Promise.allSettled(underWay);
    },
  };
}
