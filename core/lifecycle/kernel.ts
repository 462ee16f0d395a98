import type { Effect, EffectKind, Finished } from "../contracts/jobs/effect.ts";
import type { Fact } from "../contracts/jobs/fact.ts";
import {
  isPinned,
  type Job,
  type OpenEffect,
  type Outcome,
  type PinnedJob,
  type Sleep,
} from "../contracts/jobs/job.ts";
import type { PersonWait } from "../contracts/jobs/wait.ts";
import { answered } from "./answers.ts";
import { noticed, retried } from "./news.ts";
import { account } from "./passes.ts";
import { pinned } from "./pinning.ts";
import { proved } from "./proving.ts";
import { carried, reproposed, reverted, superseded } from "./release-news.ts";
import { follow, SLOT, settle } from "./settle.ts";
import { stuck, type Verdict } from "./stage.ts";
import { stages } from "./stages/index.ts";
import { cleanedUp, synced } from "./syncing.ts";

const RETRY_DELAYS_MS = [500, 2000, 5000, 15_000, 60_000, 180_000];
const SHORTEST_PAUSE_MS = 1000;
/** Queues and followed effects end through other facts. Their deadline only makes the engine look again. */
const LOOK_AGAIN_MS = 60 * 60_000;

const pauseNames: Record<Sleep["cause"], string> = {
  retry: "wait to retry",
  usage_limit: "wait for usage limit",
  daily_cap: "wait for the daily cap",
  rate_limit: "wait for rate limit",
  ci: "wait for CI",
  merge_queue: "wait for the forge's merge queue",
};

export type Next =
  | { do: Effect }
  | { wait: PersonWait }
  | { pause: { name: string; message: string; until: number } }
  | { ended: Outcome };

type ResultHandler = (job: PinnedJob, result: Finished["result"], effect: Effect) => Verdict;

function meaning(job: Job, finished: Finished, effect: Effect): Verdict {
  if (finished.kind === "pin") return pinned(job, finished.result);
  if (finished.kind === "clean_up") cleanedUp(job, finished.result);
  if (finished.kind === "pass") account(job, finished.result);
  if (!isPinned(job)) return;
  if (finished.kind === "gate" && effect.kind === "gate" && effect.of === "proof")
    return proved(job, finished.result, effect);
  if (finished.kind === "sync") return synced(job, finished.result);
  const handlers = stages[job.stage].results as Partial<Record<EffectKind, ResultHandler>> | undefined;
  return handlers?.[finished.kind]?.(job, finished.result, effect);
}

function finish(job: Job, open: OpenEffect, finished: Finished): void {
  if (finished.kind !== open.effect.kind) return;
  follow(job, meaning(job, finished, open.effect));
  job.open = null;
  if (job.ending) {
    // What happened is recorded, but a job that is ending asks and waits no more.
    job.wait = null;
    job.sleep = null;
  }
}

function fail(job: Job, open: OpenEffect, failure: Extract<Fact, { type: "failed" }>): void {
  const { reason, transient, retryAt, full, credential } = failure;
  const message = `"${open.effect.name}" failed: ${reason}`;
  if (retryAt !== undefined) {
    const until = Math.max(retryAt, job.updatedAt + SHORTEST_PAUSE_MS);
    job.sleep = full ? { cause: "retry", until, message: reason } : { cause: "rate_limit", until, message };
    return;
  }
  const delay = transient ? RETRY_DELAYS_MS[open.failures] : undefined;
  open.failures++;
  if (delay === undefined)
    follow(
      job,
      stuck(credential ? "credentials" : "error", `${message}\nNothing was lost. Resume once that is fixed.`),
    );
  else job.sleep = { cause: "retry", until: job.updatedAt + delay, message };
}

function take(job: Job, fact: Fact): void {
  const busy = !job.wait && !job.sleep && !job.wants;
  const open = busy && "key" in fact && job.open?.key === fact.key ? job.open : null;
  switch (fact.type) {
    case "started":
      if (busy && job.planned) {
        job.open = { key: job.seq, effect: job.planned, startedAt: fact.at, launched: false, failures: 0 };
      }
      break;
    case "launched":
      if (open) open.launched = true;
      break;
    case "finished":
      if (open) finish(job, open, fact);
      break;
    case "failed":
      if (open) fail(job, open, fact);
      break;
    case "abandoned":
      if (open && job.ending) job.open = null;
      break;
    case "granted":
      if (fact.resource !== job.wants) break;
      if (fact.resource === SLOT) job.slot = true;
      else Object.assign(job, { turn: fact.resource, forge: null, resync: job.merged ? null : "base" });
      break;
    case "queued":
      if (job.wants) job.slot = false;
      break;
    case "elapsed":
      if (!job.sleep || fact.at < job.sleep.until) break;
      // What a deadline means is judged on a fresh reading.
      if (job.sleep.offer || job.sleep.cause === "merge_queue") job.resync = "branch";
      job.sleep = null;
      break;
    case "cap_lifted":
      if (job.sleep?.cause === "daily_cap") job.sleep = null;
      break;
    case "key_freed":
      if (job.sleep?.cause === "usage_limit") job.sleep = null;
      break;
    case "noticed":
      noticed(job, fact.mark);
      break;
    case "retried":
      retried(job, fact.waitId);
      break;
    case "ticket_doubted":
      if (!job.merged) job.ticketDoubt = fact.reason;
      break;
    case "carried":
      carried(job, fact.release);
      break;
    case "reproposed":
      reproposed(job, fact.proposal);
      break;
    case "superseded":
      superseded(job, fact.release);
      break;
    case "reverted":
      reverted(job, fact.by);
      break;
    case "answered":
      answered(job, fact.answer);
      break;
    case "answer_refused":
      break;
    case "stopped":
      if (job.ending) break;
      job.ending = { outcome: "stopped", message: fact.reason ?? `${fact.person} stopped the job.` };
      job.wait = null;
      job.sleep = null;
      break;
  }
}

/** The job after one more fact. A fact that does not fit the job's state is counted and changes nothing else. */
export function apply(before: Job, fact: Fact): Job {
  const job = structuredClone(before);
  job.seq++;
  job.updatedAt = fact.at;
  if (job.outcome) return job;
  take(job, structuredClone(fact));
  settle(job);
  return job;
}

/** What to do now. */
export function next(job: Job): Next {
  if (job.outcome) return { ended: job.outcome };
  if (job.wait) return { wait: job.wait };
  if (job.sleep) {
    const { cause, message, until } = job.sleep;
    return { pause: { name: pauseNames[cause], message, until } };
  }
  const until = job.updatedAt + LOOK_AGAIN_MS;
  if (job.wants) {
    const what = job.wants === SLOT ? "a slot" : `its turn to ${job.wants.split(":")[0]}`;
    return { pause: { name: `wait for ${what}`, message: `Waiting for ${what}.`, until } };
  }
  const effect = job.open?.effect ?? job.planned;
  if (!effect) throw new Error(`Job ${job.id} has nothing to do and has not ended.`);
  if (!job.open?.launched) return { do: effect };
  return { pause: { name: `wait for ${effect.name}`, message: `Running: ${effect.name}.`, until } };
}

/** The one box that the job still needs. Any other box of its can go. */
export function liveBox(job: Job): string | null {
  const effect = job.open?.effect ?? job.planned;
  return effect && "box" in effect ? effect.box : null;
}

/** The effect that the watcher should be following, if there is one. */
export const followed = (job: Job): OpenEffect | null =>
  job.open?.launched && !job.wait && !job.sleep && !job.wants ? job.open : null;
