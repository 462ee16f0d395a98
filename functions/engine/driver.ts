import type { Happening } from "../../core/contracts/jobs/fact.ts";
import { isCutShort, type Job, type OpenEffect } from "../../core/contracts/jobs/job.ts";
import { followed, type Next, next } from "../../core/lifecycle/kernel.ts";
import {
  readJob,
  readJournal,
  record,
  recordResult,
  recordUnlessAnswered,
  startOf,
} from "../../db/jobs/journal.ts";
import { dismiss, park, takeUp } from "../../db/jobs/runs.ts";
import { dropStandby } from "../boxes/standby.ts";
import { contextOf, failureOf, handlerOf, happeningOf, noteEffect } from "../effects/index.ts";
import type { WorkerServices } from "../services.ts";
import { takeAnswer } from "./seals.ts";
import { ANSWER_STEP, type Cursor, launchStep, tell } from "./story.ts";

/** A person may take any time. The run only looks again now and then. */
const PERSON_WAIT_MS = 7 * 86_400_000;

export type Todo =
  | { do: "effect"; name: string; effect: string }
  /** Only reads the journal, and tells what it finds under this name. */
  | { do: "read"; name: string }
  | { do: "end"; name: string }
  /** `after` names the step that reads the journal once the wait is over. */
  | { do: "wait"; name: string; forPerson: boolean; timeoutMs: number; after: string };

/** What a step gives. The engine stores and shows it, so it holds only fixed words, numbers and names of steps. */
export interface StepOutput {
  result: string;
  next: Todo;
  cursor: Cursor;
}

/** The bodies of the loop's steps. */
export interface Driver {
  /** Without a cursor it is the run's first step, which claims a job that has no run. */
  read(jobId: string, runId: string, step: string, from: Cursor | null): Promise<StepOutput>;
  perform(jobId: string, runId: string, todo: Todo & { do: "effect" }, from: Cursor): Promise<StepOutput>;
  leave(jobId: string, runId: string): Promise<void>;
  /** Lets the effects that are under way record their results, and starts no more. */
  drain(): Promise<void>;
}

export const jobLock = (jobId: string): string => `job ${jobId}`;

async function execute(services: WorkerServices, job: Job, open: OpenEffect): Promise<Happening> {
  try {
    const handler = handlerOf(open.effect);
    const context = await contextOf(services, job, open);
    const result = isCutShort(job)
      ? await handler.readBack?.(context, open.effect)
      : await handler.run(context, open.effect);
    return happeningOf(open, result ?? null);
  } catch (error) {
    return failureOf(services, open, error);
  }
}

function waitFor(job: Job, now: Extract<Next, { wait: unknown } | { pause: unknown }>): Todo {
  if ("wait" in now)
    return {
      do: "wait",
      name: `wait for a person: ${now.wait.cause}`,
      forPerson: true,
      timeoutMs: PERSON_WAIT_MS,
      after: ANSWER_STEP,
    };
  const { name, until } = now.pause;
  return {
    do: "wait",
    name,
    forPerson: false,
    timeoutMs: until - Date.now(),
    after: followed(job)?.effect.name ?? "read journal",
  };
}

export function createDriver(services: WorkerServices): Driver {
  const { db, locks } = services;
  const underWay = new Set<Promise<void>>();
  let draining = false;

  /** Takes up answers and deadlines until the job has something to do, or is parked. `first` is the job as it was found. */
  async function look(
    jobId: string,
    runId: string,
    claim: boolean,
  ): Promise<{ todo: Todo; first?: Job; job?: Job }> {
    for (let first: Job | undefined; ; ) {
      const taken = await takeUp(db, jobId, runId, claim);
      if (!taken) {
        const job = await readJob(db, jobId);
        const outcome = job?.activity.outcome;
        return job && outcome
          ? { todo: { do: "end", name: outcome }, first, job }
          : { todo: { do: "end", name: "stood down" } };
      }
      const { job } = taken;
      first ??= job;
      if (await takeAnswer(db, jobId, services.sealPublicKey)) continue;
      const now = next(job);
      if ("ended" in now) return { todo: { do: "end", name: now.ended }, first, job };
      if ("do" in now) {
        const effect = now.do.name;
        return {
          todo: { do: "effect", effect, name: handlerOf(now.do).follow ? launchStep(effect) : effect },
          first,
          job,
        };
      }
      // On Inngest a wake-up takes longer than most effects. After a grant, `park` fails and the run goes on.
      if (job.activity.wants) await services.schedule().catch((error) => services.warn("Scheduling", error));
      const until = "pause" in now ? now.pause.until : null;
      if (until !== null && until <= Date.now())
        await recordUnlessAnswered(db, jobId, () => ({ type: "elapsed" }));
      else if (await park(db, jobId, runId, taken.signals, until))
        return { todo: waitFor(job, now), first, job };
    }
  }

  async function read(jobId: string, runId: string, step: string, from: Cursor | null): Promise<StepOutput> {
    const { todo, first, job } = await look(jobId, runId, from === null);
    // Nothing waits for this, since the sandbox may be out of reach.
    if (job && todo.do === "wait") dropStandby(services, job);
    const start = from ?? { seq: (first ?? job)?.seq ?? 0, effect: first?.open?.effect.name ?? "" };
    const journal = job && job.seq > start.seq ? await readJournal(db, jobId, start.seq) : [];
    const { result, cursor, untold } = tell(step, start, journal);
    const plain = from ? "nothing new" : first ? "taken up" : "stood down";
    return { result: result ?? plain, next: untold ? { do: "read", name: untold } : todo, cursor };
  }

  async function performLocked(jobId: string, runId: string, name: string): Promise<void> {
    const seen = (await takeUp(db, jobId, runId, false))?.job;
    const now = seen && next(seen);
    // A step that is run again may find the job further on. The next step then gets the right name.
    if (!seen || !now || !("do" in now) || now.do.name !== name) return;
    const job = seen.open
      ? seen
      : await record(db, jobId, (it) => (it.seq === seen.seq ? startOf(it) : null));
    if (!job?.open) return;
    const happening = await execute(services, job, job.open);
    await recordResult(db, jobId, happening);
    noteEffect(services, job, job.open, happening);
  }

  return {
    read,
    async perform(jobId, runId, { name, effect: wanted }, from) {
      // The process is about to end, and the sweep then finds the job a new run.
      if (draining) await new Promise(() => {});
      const effect = locks.hold(jobLock(jobId), () => performLocked(jobId, runId, wanted));
      underWay.add(effect);
      await effect.finally(() => underWay.delete(effect));
      return read(jobId, runId, name, from);
    },
    leave: (jobId, runId) => dismiss(db, jobId, runId),
    async drain() {
      draining = true;
      await Promise.allSettled(underWay);
    },
  };
}
