import { eq, sql } from "drizzle-orm";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { asStored } from "../storable.ts";
import { polls } from "./tables.ts";

export type Poll = typeof polls.$inferSelect;

export async function readPoll(db: Db, project: string): Promise<Poll | null> {
  const [row] = await db.select().from(polls).where(eq(polls.project, project));
  return row ?? null;
}

/** Has the project's tracker and forge read now. */
export async function requestPoll(db: Db, project: string): Promise<void> {
  const set = { dueAt: new Date(), requests: sql`${polls.requests} + 1` };
  await db.insert(polls).values({ project }).onConflictDoUpdate({ target: polls.project, set });
  await announce(db, { topic: "poll", project });
}

/** The project's settings have changed, so every open issue is read again. Where nothing is polled, no problem remains. */
export async function restartPoll(db: Db, project: string, isPolled: boolean): Promise<void> {
  const set = isPolled ? { listedAt: null } : { problem: null };
  await db.update(polls).set(set).where(eq(polls.project, project));
  await requestPoll(db, project);
}

export async function recordListing(
  db: Db,
  project: string,
  set: Pick<Poll, "cursor" | "listedAt">,
): Promise<void> {
  await db.update(polls).set(set).where(eq(polls.project, project));
}

/** Ends the reading that began with `before`. One that was requested meanwhile stays due. */
export async function finishPoll(
  db: Db,
  before: Poll,
  nextAt: number,
  problem: string | null,
): Promise<void> {
  const next = new Date(nextAt).toISOString();
  const dueAt = sql`case when ${polls.requests} = ${before.requests} then ${next}::timestamptz else ${polls.dueAt} end`;
  await db
    .update(polls)
    .set({ dueAt, ...asStored({ problem }) })
    .where(eq(polls.project, before.project));
  if (problem !== before.problem) await announce(db, { topic: "board", project: before.project });
}
