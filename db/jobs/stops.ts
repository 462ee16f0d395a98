import { and, asc, desc, eq, gte, not, sql } from "drizzle-orm";
import type { Job } from "../../core/contracts/jobs/job.ts";
import type { Db } from "../connect.ts";
import { facts, jobs } from "./tables.ts";

// The jobs that the tech-lead looks at.

const states = (rows: { state: Job }[]): Job[] => rows.map(({ state }) => state);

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
