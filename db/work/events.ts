import { eq, not } from "drizzle-orm";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { events } from "./tables.ts";

export type RecordedEvent = typeof events.$inferSelect;

export async function recordEvent(db: Db, event: typeof events.$inferInsert): Promise<number> {
  const [row] = await db.insert(events).values(event).returning({ id: events.id });
  await announce(db, { topic: "board", project: event.project });
  return row?.id ?? 0;
}

export const unforwardedEvents = (db: Db): Promise<RecordedEvent[]> =>
  db.select().from(events).where(not(events.forwarded)).orderBy(events.id).limit(100);

export async function markForwarded(db: Db, id: number): Promise<void> {
  await db.update(events).set({ forwarded: true }).where(eq(events.id, id));
}
