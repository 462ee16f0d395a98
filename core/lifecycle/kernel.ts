import type { Effect, EffectKind, EffectOf, Finished } from "../contracts/jobs/effect.ts";
import type { Fact } from "../contracts/jobs/fact.ts";
import {
  isCutShort,
  isPinned,
  type Job,
  type OpenEffect,
  type Outcome,
  type PinnedJob,
  type Sleep,
} from "../contracts/jobs/job.ts";
import type { PersonWait } from "../contracts/jobs/wait.ts";
import { answered } from "./answers.ts";
import { beginAhead, giveUpAhead, queueNews, tookAhead } from "./gating-ahead.ts";
import { told } from "./messages.ts";
import { noticed, retried } from "./news.ts";
import { account } from "./passes.ts";
import { pinned } from "./pinning.ts";
import { carried, reproposed, reverted, superseded } from "./release-news.ts";
import { follow, settle } from "./settle.ts";
import { SLOT, stuck, type Verdict, wake } from "./stage.ts";
import { stages } from "./stages/index.ts";
import { cleanedUp, synced } from "./syncing.ts";
import { handedOver, taken } from "./takeover.ts";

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
  pull_request: "wait for news of the pull request",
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
  if (finished.kind === "pass" && effect.kind === "pass") account(job, finished.result, effect);
  if (!isPinned(job)) return;
  if (effect.ahead) return void tookAhead(job, finished, effect);

  // A gate that was ended for a takeover has found nothing.
  if (job.takeover && "box" in effect && effect.kind !== "pass") {
    job.gates.validation = null;
    return;
  }
  if (finished.kind === "hand_over") return handedOver(job, finished.result);
  if (finished.kind === "sync") return synced(job, finished.result);
  const handlers = stages[job.stage].results as Partial<Record<EffectKind, ResultHandler>> | undefined;
  return handlers?.[finished.kind]?.(job, finished.result, effect);
}

function finish(job: Job, open: OpenEffect, finished: Finished): void {
  if (finished.kind !== open.effect.kind) return;
  follow(job, meaning(job, finished, open.effect));
  job.open = null;
  // What happened is recorded, but a job that is ending or is taken over asks and waits no more.
  if (job.ending || job.takeover) wake(job);
}

function fail(job: Job, open: OpenEffect, failure: Extract<Fact, { type: "failed" }>): void {
  const { reason, transient, retryAt, full, credential } = failure;
  const message = `"${open.effect.name}" failed: ${reason}`;
  if (retryAt !== undefined) {
    const until = Math.max(retryAt, job.updatedAt + SHORTEST_PAUSE_MS);
    job.activity = {
      sleep: full ? { cause: "retry", until, message: reason } : { cause: "rate_limit", until, message },
    };
    return;
  }
  const delay = transient ? RETRY_DELAYS_MS[open.failures] : undefined;
  open.failures++;
  if (delay === undefined && open.effect.ahead) {
    giveUpAhead(job, open.effect);
    job.open = null;
  } else if (delay === undefined)
    follow(
      job,
      stuck(credential ? "credentials" : "error", `${message}\nNothing was lost. Resume once that is fixed.`),
    );
  else job.activity = { sleep: { cause: "retry", until: job.updatedAt + delay, message } };
}

/** Others may have merged while the job queued, so it reads the forge and its base again. */
function beginTurn(job: Job, turn: string): void {
  job.turn = turn;
  job.pull.forge = null;
  job.resync = job.merged ? null : "base";
}

function take(job: Job, fact: Fact): void {
  const { effect, sleep, wants } = job.activity;
  const open = effect && "key" in fact && job.open?.key === fact.key ? job.open : null;
  switch (fact.type) {
    case "started":
      if (effect && !job.open)
        job.open = { key: job.seq, effect, startedAt: fact.at, launched: false, failures: 0 };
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
      if (open && isCutShort(job)) job.open = null;
      break;
    case "granted":
      if (fact.resource !== wants) break;
      if (fact.resource === SLOT) job.slot = true;
      else beginTurn(job, fact.resource);
      break;
    case "queued":
      if (wants) job.slot = false;
      break;
    case "forecast":
      beginAhead(job, fact.on);
      break;
    case "forecast_withdrawn":
      job.gates.ahead = null;
      if (job.open?.effect.ahead) wake(job);
      break;
    case "elapsed":
      if (!sleep || fact.at < sleep.until) break;
      // What a deadline means is judged on a fresh reading.
      if (sleep.offer || sleep.cause === "merge_queue" || sleep.cause === "pull_request")
        job.resync = "branch";
      wake(job);
      break;
    case "cap_lifted":
      if (sleep?.cause === "daily_cap") wake(job);
      break;
    case "key_freed":
      if (sleep?.cause === "usage_limit") wake(job);
      break;
    case "noticed":
      noticed(job, fact.mark);
      break;
    case "retried":
      retried(job, fact.waitId);
      break;
    case "told":
      told(job, fact);
      break;
    case "taken":
      taken(job, fact.person);
      break;
    case "ticket_doubted":
      if (!job.merged) job.ticket.doubt = fact.reason;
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
      wake(job);
      break;
  }
}

/** The job after one more fact. A fact that does not fit the job's state is counted and changes nothing else. */
export function apply(before: Job, fact: Fact): Job {
  const job = structuredClone(before);
  job.seq++;
  job.updatedAt = fact.at;
  if (job.activity.outcome) return job;
  take(job, structuredClone(fact));
  settle(job);
  return job;
}

const besideOf = (effect: Effect): NonNullable<EffectOf<"gate">["beside"]> =>
  (effect.kind === "gate" && effect.beside) || [];

/** What to do now. */
export function next(job: Job): Next {
  const { outcome, wait, sleep, wants, effect } = job.activity;
  if (outcome) return { ended: outcome };
  if (wait) return { wait };
  if (sleep) {
    const { cause, message, until } = sleep;
    return { pause: { name: pauseNames[cause], message, until } };
  }
  const until = job.updatedAt + LOOK_AGAIN_MS;
  if (wants) {
    const what = wants === SLOT ? "a slot" : `its turn to ${wants.split(":")[0]}`;
    return { pause: { name: `wait for ${what}`, message: `Waiting for ${what}.${queueNews(job)}`, until } };
  }

  if (!effect) throw new Error(`Job ${job.id} has nothing to do and has not ended.`);
  if (!job.open?.launched) return { do: effect };
  const others = besideOf(effect).map(({ gate }) => gate.name);
  const message = `Running: ${effect.name}${others.length > 0 ? `, beside ${others.join(", ")}` : ""}.${queueNews(job)}`;
  return { pause: { name: `wait for ${effect.name}`, message, until } };
}

/** The boxes that the job still needs. Any other box of its can go. */
export function liveBoxes(job: Job): string[] {
  const effect = job.open?.effect ?? job.activity.effect;
  return effect && "box" in effect ? [effect.box, ...besideOf(effect).map(({ box }) => box)] : [];
}

/** The effect that the worker should be following, if there is one. */
export const followed = (job: Job): OpenEffect | null =>
  job.open?.launched && job.activity.effect ? job.open : null;
