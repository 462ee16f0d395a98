import { and, asc, desc, eq, gte, lte, not, sql } from "drizzle-orm";
import type { Job } from "../../core/contracts/jobs/job.ts";
import type { Db } from "../connect.ts";
import { facts, jobs } from "./tables.ts";

// The jobs that the tech-lead looks at.

const states = (rows: { state: Job }[]): Job[] => rows.map(({ state }) => state);

export async function dueForTheLead(db: Db): Promise<Job[]> {
  const due = lte(jobs.leadDueAt, new Date());
  return states(await db.select({ state: jobs.state }).from(jobs).where(due).orderBy(asc(jobs.leadDueAt)));
}

/** Does nothing if the job has moved on, since it may then be due for another wait. */
export async function lookAgainAt(db: Db, { id, seq }: Job, at: number | null): Promise<void> {
  await db
    .update(jobs)
    .set({ leadDueAt: at === null ? null : new Date(at) })
    .where(and(eq(jobs.id, id), eq(jobs.seq, seq)));
}

/** Whether the job's last failure was declared to be one that passes. */
export async function failedInPassing(db: Db, { id, open }: Job): Promise<boolean> {
  const [row] = await db
    .select({ fact: facts.fact })
    .from(facts)
    .where(and(eq(facts.jobId, id), sql`${facts.fact} ->> 'type' = 'failed'`))
    .orderBy(desc(facts.seq))
    .limit(1);
  return row?.fact.type === "failed" && row.fact.key === open?.key && row.fact.transient;
}

export async function waitingJobs(db: Db): Promise<Job[]> {
  const waiting = and(not(jobs.ended), sql`${jobs.news} like 'wait %'`);
  return states(await db.select({ state: jobs.state }).from(jobs).where(waiting).orderBy(asc(jobs.card)));
}

export async function jobsChangedSince(db: Db, since: number): Promise<Job[]> {
  const recent = gte(jobs.updatedAt, new Date(since));
  return states(await db.select({ state: jobs.state }).from(jobs).where(recent).orderBy(asc(jobs.card)));
}
