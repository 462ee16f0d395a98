import { and, asc, desc, eq, gte, like, not, type SQL, sql } from "drizzle-orm";
import type { Job, Sleep } from "../../core/contracts/jobs/job.ts";
import type { Db } from "../connect.ts";
import { jobs } from "./tables.ts";

async function jobsWhere(db: Db, conditions: SQL[], order: SQL = asc(jobs.card)): Promise<Job[]> {
  const rows = await db
    .select({ state: jobs.state })
    .from(jobs)
    .where(and(...conditions))
    .orderBy(order);
  return rows.map(({ state }) => state);
}

const live = not(jobs.ended);

export const liveJobs = (db: Db, project: string): Promise<Job[]> =>
  jobsWhere(db, [eq(jobs.project, project), live]);

/** A project's jobs that wait for something, as far as their rows tell. */
export const idleJobs = (db: Db, project: string): Promise<Job[]> =>
  jobsWhere(db, [eq(jobs.project, project), live, not(jobs.holdsSlot)]);

export const sleepingOn = (db: Db, cause: Sleep["cause"]): Promise<Job[]> =>
  jobsWhere(db, [live, sql`${jobs.state} -> 'activity' -> 'sleep' ->> 'cause' = ${cause}`]);

export const waitingJobs = (db: Db): Promise<Job[]> => jobsWhere(db, [live, like(jobs.news, "wait %")]);

export const jobsChangedSince = (db: Db, since: number): Promise<Job[]> =>
  jobsWhere(db, [gte(jobs.updatedAt, new Date(since))]);

/** Every job that a card has had, newest first. */
export const jobsOfCard = (db: Db, project: string, card: number): Promise<Job[]> =>
  jobsWhere(db, [eq(jobs.project, project), eq(jobs.card, card)], desc(jobs.createdAt));
