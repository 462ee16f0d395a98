import type { Effect, Pin } from "../contracts/jobs/effect.ts";
import type { Proof } from "../contracts/jobs/evidence.ts";
import type { Creation } from "../contracts/jobs/fact.ts";
import {
  type Activity,
  isPinned,
  JOB_VERSION,
  type Job,
  type OpenEffect,
  type Outcome,
  type PinnedJob,
  type Sleep,
} from "../contracts/jobs/job.ts";
import type { StageName } from "../contracts/jobs/stages.ts";
import type { PersonWait } from "../contracts/jobs/wait.ts";
import { DEFAULT_JOB_CAP_USD } from "../contracts/spending/defaults.ts";
import { budgetLeft } from "../policy/spending/budget.ts";
import { createJob } from "./create.ts";

// Brings a stored job to the present shape. Add a step here whenever `JOB_VERSION` is raised.

/** Before it had a version, a job was one flat record, in which a newer field could be missing. */
interface Unversioned extends Record<string, unknown> {
  outcome: Outcome | null;
  wait: PersonWait | null;
  sleep: Sleep | null;
  wants: string | null;
  version?: undefined;
  stage: StageName;
  pin: Pin | null;
  open: OpenEffect | null;
  planned: Effect | null;
  proof?: Omit<Proof, "before">;
  promotion: object;
}

export type StoredJob = Job | Unversioned;

/** The fields of `blank`, each with its value from `stored` if that has one. */
const filled = <T extends object>(blank: T, stored: unknown): T =>
  Object.fromEntries(Object.entries(blank).map(([key, value]) => [key, Object(stored)[key] ?? value])) as T;

function activityOf({ outcome, wait, sleep, wants, open, planned }: Unversioned): Activity {
  if (outcome) return { outcome };
  if (wait) return { wait };
  if (sleep) return { sleep };
  return wants ? { wants } : { effect: open?.effect ?? planned };
}

/** A job could be pinned without any cap, before there was a default. */
function giveDefaultCap(job: PinnedJob): void {
  job.pin.manifest.max_cost_usd = DEFAULT_JOB_CAP_USD;
  for (const effect of [job.activity.effect, job.open?.effect])
    if (effect?.kind === "pass") effect.maxCostUsd = Math.max(0, budgetLeft(job).usd ?? 0);
}

export function upgrade(stored: StoredJob, creation: Creation): Job {
  if (stored.version === JOB_VERSION) return stored;
  const old = structuredClone(stored);
  const blank = createJob(creation);
  const { pin, proof, stage } = old;
  const job: Job = {
    ...filled(blank, old),
    origin: blank.origin.kind === "revert" ? { ...blank.origin, tried: !old.reverts } : blank.origin,
    stage: proof ? "prove" : stage,
    activity: activityOf(old),
    pin: pin && { manifest: pin.manifest, warnings: pin.warnings, ignoredPolicyKeys: pin.ignoredPolicyKeys },
    baseBranch: pin?.baseBranch ?? null,
    ticket: filled(blank.ticket, {
      ...old,
      hash: old.ticketHash,
      doubt: old.ticketDoubt,
      shown: old.shownTicket,
    }),
    assignment: filled(blank.assignment, old),
    change: filled(blank.change, { ...old, inspected: old.change }),
    gates: {
      ...filled(blank.gates, old),
      despite: filled(blank.gates.despite, old.despite),
      proof: proof ? { ...proof, firstTry: proof.firstTry ?? null, before: stage } : null,
    },
    pull: filled(blank.pull, { ...old, opened: old.pull }),
    promotion: filled(blank.promotion, { ...old.promotion, reached: old.reached }),
    attempts: filled(blank.attempts, old.attempts),
    spend: filled(blank.spend, old.spend),
  };
  if (isPinned(job) && job.pin.manifest.max_cost_usd === null) giveDefaultCap(job);
  return job;
}
