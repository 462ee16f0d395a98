import { and, eq, isNull, lte, min, not, or, sql } from "drizzle-orm";
import type { Job } from "../../core/contracts/jobs/job.ts";
import type { Db } from "../connect.ts";
import { unsynced } from "../unsynced.ts";
import { jobs } from "./tables.ts";

// A job has no run, a working run or a parked run. `due_at` is when the sweep must act on it next: start a
// run, check that the working one is alive, or wake the parked one. If Postgres forgets a change of these columns, the
// sweep only replaces a run.

/** How long a working run may go without a step, while it holds no lock, before it is replaced. */
export const WORKING_MS = 10_000;

const at = (time: number) => sql`${new Date(time).toISOString()}::timestamptz`;

/** Columns to set when a job has something new. A working run finds it by itself, since it cannot park. */
export function signalled() {
  return {
    signals: sql`${jobs.signals} + 1`,
    dueAt: sql`case when ${jobs.parked} or ${jobs.runId} is null then ${at(Date.now())} else ${jobs.dueAt} end`,
  };
}

export async function signal(db: Db, id: string): Promise<void> {
  await db.update(jobs).set(signalled()).where(eq(jobs.id, id));
}

/** The job, if this run drives it. With `claim`, a run also gets a job that has none. */
export async function takeUp(
  db: Db,
  id: string,
  runId: string,
  claim: boolean,
): Promise<{ job: Job; signals: number } | null> {
  const mine = or(eq(jobs.runId, runId), claim ? isNull(jobs.runId) : undefined);
  const [row] = await db
    .update(jobs)
    .set({ runId, parked: false, nudges: 0, dueAt: new Date(Date.now() + WORKING_MS) })
    .where(and(eq(jobs.id, id), not(jobs.ended), mine, unsynced))
    .returning({ job: jobs.state, signals: jobs.signals });
  return row ?? null;
}

/** The run that drives the job, or that ended it. */
export async function runOf(db: Db, id: string): Promise<string | null> {
  const [row] = await db.select({ runId: jobs.runId }).from(jobs).where(eq(jobs.id, id));
  return row?.runId ?? null;
}

/** False if anything arrived since `signals` was read: then the run must look again instead of waiting. Only a wait for a person has no `until`. */
export async function park(
  db: Db,
  id: string,
  runId: string,
  signals: number,
  until: number | null,
): Promise<boolean> {
  const rows = await db
    .update(jobs)
    .set({ parked: true, parkedForPerson: until === null, dueAt: until === null ? null : new Date(until) })
    .where(and(eq(jobs.id, id), eq(jobs.runId, runId), eq(jobs.signals, signals), unsynced))
    .returning({ id: jobs.id });
  return rows.length > 0;
}

/** Takes the job from this run. The sweep starts a new one. */
export async function dismiss(db: Db, id: string, runId: string): Promise<void> {
  await db
    .update(jobs)
    .set({ runId: null, parked: false, nudges: 0, dueAt: new Date() })
    .where(and(eq(jobs.id, id), eq(jobs.runId, runId), not(jobs.ended)));
}

/** For an engine whose runs died with its process. A parked job gets its new run when it is next due. */
export async function dismissAll(db: Db): Promise<void> {
  const dueAt = sql`case when ${jobs.parked} and ${jobs.nudges} = 0 or ${jobs.dueAt} is null then ${jobs.dueAt} else ${at(Date.now())} end`;
  await db.update(jobs).set({ runId: null, parked: false, nudges: 0, dueAt }).where(not(jobs.ended));
}

export interface DueJob {
  id: string;
  project: string;
  card: number;
  runId: string | null;
  parked: boolean;
  parkedForPerson: boolean;
  signals: number;
  nudges: number;
  dueAt: Date | null;
}

export function dueJobs(db: Db): Promise<DueJob[]> {
  const { id, project, card, runId, parked, parkedForPerson, signals, nudges, dueAt } = jobs;
  return db
    .select({ id, project, card, runId, parked, parkedForPerson, signals, nudges, dueAt })
    .from(jobs)
    .where(lte(dueAt, new Date()))
    .orderBy(dueAt)
    .limit(100);
}

/** Moves `due_at` on, unless the job has changed since it was read. So of several sweeps, one acts. */
export async function postpone(db: Db, seen: DueJob, byMs: number, nudges: number): Promise<boolean> {
  const unchanged = and(eq(jobs.signals, seen.signals), eq(jobs.dueAt, seen.dueAt ?? new Date(0)));
  const rows = await db
    .update(jobs)
    .set({ dueAt: new Date(Date.now() + byMs), nudges })
    .where(and(eq(jobs.id, seen.id), unchanged, unsynced))
    .returning({ id: jobs.id });
  return rows.length > 0;
}

export async function nextDue(db: Db): Promise<Date | null> {
  const [row] = await db.select({ at: min(jobs.dueAt) }).from(jobs);
  return row?.at ?? null;
}
