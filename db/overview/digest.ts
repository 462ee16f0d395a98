import { and, count, desc, eq, gte, inArray, sql } from "drizzle-orm";
import type { Outcome } from "../../core/contracts/jobs/job.ts";
import { cards } from "../board/tables.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { facts, jobs } from "../jobs/tables.ts";
import { passes } from "../passes/tables.ts";
import { people } from "../people/tables.ts";

// What has happened since a person last looked.

const FIRST_LOOK_MS = 24 * 60 * 60_000;
const UNFINISHED: Outcome[] = ["stopped", "skipped", "discarded"];

export interface Listing<T> {
  count: number;
  latest: T[];
}

interface CardEvent {
  project: string;
  card: number;
  title: string;
  /** Epoch milliseconds. */
  at: number;
}

/** For a person who has marked nothing as seen, it is the day before they joined. */
export async function lastLook(db: Db, login: string): Promise<Date> {
  const [person] = await db.select().from(people).where(eq(people.login, login));
  return person?.lookedAt ?? new Date((person?.createdAt ?? new Date()).getTime() - FIRST_LOOK_MS);
}

/** It only moves forward, so a tab that was left open brings nothing back. */
export async function noteLook(db: Db, login: string, at: Date): Promise<void> {
  await db
    .update(people)
    .set({ lookedAt: sql`greatest(${people.lookedAt}, ${at.toISOString()})` })
    .where(eq(people.login, login));
  await announce(db, { topic: "inbox" });
}

export async function mergedSince(db: Db, since: Date, limit: number): Promise<Listing<CardEvent>> {
  // Reading a journal is what costs. A job that began after `since` also merged after it, so it needs none to be counted.
  const landedAt = sql<number>`(
    select (fact ->> 'at')::float8 from ${facts} where job_id = ${jobs.id}
    and case when fact::text like '%"landing":%' then fact -> 'result' -> 'landing' is not null end
    order by seq limit 1)`;
  const ofCard = and(eq(cards.jobId, jobs.id), eq(cards.merged, true));
  const isNew = and(
    gte(jobs.updatedAt, since),
    sql`case when ${gte(jobs.createdAt, since)} then true else ${landedAt} >= ${since.getTime()} end`,
  );
  const newest = db
    .select({ id: jobs.id })
    .from(jobs)
    .innerJoin(cards, ofCard)
    .where(isNew)
    .orderBy(desc(jobs.updatedAt))
    .limit(limit);
  const [[all], latest] = await Promise.all([
    db.select({ count: count() }).from(jobs).innerJoin(cards, ofCard).where(isNew),
    db
      .select({ project: jobs.project, card: jobs.card, title: cards.title, at: landedAt })
      .from(jobs)
      .innerJoin(cards, and(eq(cards.project, jobs.project), eq(cards.id, jobs.card)))
      .where(inArray(jobs.id, newest)),
  ]);
  return { count: all?.count ?? 0, latest: latest.sort((a, b) => b.at - a.at) };
}

/** The jobs that ended before their work was through. */
export async function stoppedSince(
  db: Db,
  since: Date,
  limit: number,
): Promise<Listing<CardEvent & { message: string }>> {
  const { project, card, title, updatedAt, state } = jobs;
  const isNew = and(inArray(jobs.news, UNFINISHED), gte(updatedAt, since));
  const [total, rows] = await Promise.all([
    db.$count(jobs, isNew),
    db
      .select({ project, card, title, updatedAt, state })
      .from(jobs)
      .where(isNew)
      .orderBy(desc(updatedAt))
      .limit(limit),
  ]);
  const latest = rows.map(({ updatedAt, state, ...job }) => ({
    ...job,
    at: updatedAt.getTime(),
    message: state.ending?.message ?? "",
  }));
  return { count: total, latest };
}

type Spent = { knownCostUsd: number; complete: boolean; estimated: boolean };

/** The cost of the passes that have ended since, the roles' included. */
export async function spentSince(db: Db, since: Date): Promise<Spent> {
  const [spent] = await db.execute<Spent>(sql`
    select coalesce(sum("costUsd"), 0) as "knownCostUsd", count(*) = count("costUsd") as complete,
      coalesce(bool_or(estimated), false) as estimated
    from ${passes} pass,
      json_to_recordset(pass.usage) model("costUsd" float8, estimated boolean)
    where pass.ended_at >= ${since.toISOString()}`);
  return spent as Spent;
}
