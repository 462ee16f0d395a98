import type { Effect, Pin } from "../contracts/jobs/effect.ts";
import type { Proof } from "../contracts/jobs/evidence.ts";
import type { Creation, Fact } from "../contracts/jobs/fact.ts";
import {
  type Activity,
  isPinned,
  JOB_VERSION,
  type Job,
  type OpenEffect,
  type Outcome,
  type PinnedJob,
  type PullRecord,
  type Sleep,
} from "../contracts/jobs/job.ts";
import type { StageName } from "../contracts/jobs/stages.ts";
import type { PersonWait } from "../contracts/jobs/wait.ts";
import { DEFAULT_JOB_CAP_USD } from "../contracts/spending/defaults.ts";
import { budgetLeft } from "../policy/spending/budget.ts";
import type { Feedback } from "../ports/forge.ts";
import { createJob } from "./create.ts";
import { notePlace } from "./place.ts";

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

/** Version 1 had no thread. It kept the notes of answers, and the ids of the comments that it had passed on. */
interface WithoutThread extends Omit<Job, "version" | "pull"> {
  version: 1;
  pull: PullRecord & { heard?: string[]; unreplied?: number };
}

/** Version 2 always built on the project's base branch, and its manifest had no `env`. */
interface WithoutSideBranch extends Omit<Job, "version"> {
  version: 2;
}

/** Version 3 ran no checks ahead of its turn. */
interface WithoutPlace extends Omit<Job, "version"> {
  version: 3;
}

export type StoredJob = Job | WithoutPlace | WithoutSideBranch | WithoutThread | Unversioned;

/** The comments that came with a reading of the forge, before there were threads. */
export const commentsIn = (fact: Creation | Fact): Feedback[] =>
  fact.type === "finished" && "feedback" in fact.result ? (fact.result.feedback as Feedback[]) : [];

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

function withRecords(old: Unversioned, blank: Job): WithoutThread {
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
    pull: filled({ ...blank.pull, heard: [], unreplied: 0 }, { ...old, opened: old.pull }),
    promotion: filled(blank.promotion, { ...old.promotion, reached: old.reached }),
    attempts: filled(blank.attempts, old.attempts),
    spend: filled(blank.spend, old.spend),
  };
  if (isPinned(job) && job.pin.manifest.max_cost_usd === null) giveDefaultCap(job);
  return { ...job, version: 1 };
}

/** `facts` are all that follow the job's creation, so the first has the number 2. */
function withThread(old: WithoutThread, blank: Job, facts: Fact[]): WithoutSideBranch {
  const results = facts.flatMap((fact) => (fact.type === "finished" ? [fact] : []));
  const conflict = results.flatMap(({ kind, result }) =>
    kind === "revert" && result.end === "conflict" ? result.reason : [],
  );
  const written = results.findLast(({ kind, result }) => kind === "pass" && result.end === "finished");
  return {
    ...filled(blank, old),
    version: 2,
    origin: old.origin.kind === "revert" ? { ...old.origin, conflict: conflict[0] ?? null } : old.origin,
    pin: old.pin && { ...old.pin, manifest: { ...old.pin.manifest, plan_approval: "never" } },
    ticket: filled(blank.ticket, old.ticket),
    thread: { unread: null, settledAt: written?.key ?? 0 },
    assignment: filled(blank.assignment, old.assignment),
    change: filled(blank.change, old.change),
    pull: filled(blank.pull, {
      ...old.pull,
      comments: old.pull.heard?.length,
      outdated: !!old.pull.unreplied,
    }),
    attempts: filled(blank.attempts, old.attempts),
  };
}

function withSideBranch(old: WithoutSideBranch, blank: Job): WithoutPlace {
  return {
    ...filled(blank, old),
    version: 3,
    pin: old.pin && { ...old.pin, manifest: { ...old.pin.manifest, env: {} } },
    pull: filled(blank.pull, old.pull),
  };
}

function withPlace(old: WithoutPlace, blank: Job): Job {
  const job: Job = { ...filled(blank, old), version: JOB_VERSION, gates: filled(blank.gates, old.gates) };
  notePlace(job);
  return job;
}

export function upgrade(stored: StoredJob, creation: Creation, facts: Fact[]): Job {
  if (stored.version === JOB_VERSION) return stored;
  const blank = createJob(creation);
  let old = structuredClone(stored);
  if (old.version === undefined) old = withRecords(old, blank);
  if (old.version === 1) old = withThread(old, blank, facts);
  if (old.version === 2) old = withSideBranch(old, blank);
  return withPlace(old, blank);
}
