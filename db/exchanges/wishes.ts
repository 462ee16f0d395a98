import { and, asc, desc, eq, inArray, or, sql } from "drizzle-orm";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Card } from "../board/cards.ts";
import { cards } from "../board/tables.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { jobs } from "../jobs/tables.ts";
import { asStored } from "../storable.ts";
import { addProjectWork } from "../work/queue.ts";
import { exchanges, wishes } from "./tables.ts";

export type Wish = typeof wishes.$inferSelect;

export async function addWish(db: Db, project: string, requester: string): Promise<Wish> {
  const [wish] = await db.insert(wishes).values({ project, requester }).returning();
  return wish as Wish;
}

/** Inside a transaction, it holds the row. */
export async function readWish(db: Db, id: number): Promise<Wish> {
  const [wish] = await db.select().from(wishes).where(eq(wishes.id, id)).for("no key update");
  if (wish) return wish;
  throw new Refusal("not_found", `There is no wish ${id}.`, "The project's Product page lists its wishes.");
}

export async function updateWish(
  db: Db,
  { id, project }: Wish,
  changes: Partial<Pick<Wish, "state" | "requirement" | "cards" | "answeredBy">>,
): Promise<void> {
  await db.update(wishes).set(asStored(changes)).where(eq(wishes.id, id));
  if (changes.state === "building") await addProjectWork(db, "wishes", project);
  await announce(db, { topic: "roles", project });
}

/** The newest first, each with the words that began it. */
export function listWishes(db: Db, project: string): Promise<{ wish: Wish; opening: string }[]> {
  const opening = db
    .select({ said: exchanges.said })
    .from(exchanges)
    .where(eq(exchanges.wish, wishes.id))
    .orderBy(asc(exchanges.createdAt))
    .limit(1);
  return db
    .select({ wish: wishes, opening: sql<string>`(${opening})` })
    .from(wishes)
    .where(eq(wishes.project, project))
    .orderBy(desc(wishes.id));
}

export const wishesIn = (db: Db, project: string, states: Wish["state"][]): Promise<Wish[]> =>
  db
    .select()
    .from(wishes)
    .where(and(eq(wishes.project, project), inArray(wishes.state, states)));

export interface WishedCard
  extends Pick<Card, "id" | "title" | "column" | "parent" | "delivery" | "archivedAt"> {
  /** How its job ended. Null if it has none, as when its issue was closed by hand. */
  news: string | null;
}

/** A wish's cards, and those that they were split into. */
export function cardsOfWish(db: Db, wish: Wish): Promise<WishedCard[]> {
  const { id, title, column, parent, delivery, archivedAt } = cards;
  return db
    .select({ id, title, column, parent, delivery, archivedAt, news: jobs.news })
    .from(cards)
    .leftJoin(jobs, eq(jobs.id, cards.jobId))
    .where(and(eq(cards.project, wish.project), or(inArray(id, wish.cards), inArray(parent, wish.cards))))
    .orderBy(asc(id));
}
