import { and, asc, count, eq, isNotNull, lte, max, notInArray, sql } from "drizzle-orm";
import type { Parcel } from "../../core/ports/channel.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { announceWaitsAgain } from "../jobs/jobs.ts";
import { asStored } from "../storable.ts";
import { outbox, recipients } from "./tables.ts";

export type Recipient = Pick<typeof recipients.$inferSelect, "name" | "port">;
export type Delivery = typeof outbox.$inferSelect;

function addressOf(parcel: Parcel): [Recipient["port"], string] {
  if ("ask" in parcel) return ["channel", parcel.ask.jobId];
  if ("withdraw" in parcel) return ["channel", parcel.withdraw];
  return ["notifier", "notify" in parcel ? parcel.notify.jobId : `report ${parcel.report.id}`];
}

/** Leaves a copy for each recipient of its port. */
export async function post(db: Db, parcel: Parcel): Promise<void> {
  const [port, subject] = addressOf(parcel);
  const posted = await db.execute(sql`
    insert into ${outbox} (recipient, subject, parcel)
    select name, ${subject}, ${JSON.stringify(asStored(parcel))}::text::json from ${recipients} where port = ${port}
    on conflict (recipient, subject) do update set parcel = excluded.parcel, version = excluded.version
    returning 1`);
  if (posted.length > 0) await announce(db, { topic: "outbox" });
}

/** A new channel is told of the waits that are open. With `only`, any other is dropped with all that it had yet to be told. */
export async function saveRecipients(db: Db, all: Recipient[], only: boolean): Promise<void> {
  await db.transaction(async (tx) => {
    const added =
      all.length > 0 ? await tx.insert(recipients).values(all).onConflictDoNothing().returning() : [];
    if (added.some(({ port }) => port === "channel")) await announceWaitsAgain(tx);
  });
  if (only)
    await db.delete(recipients).where(
      notInArray(
        recipients.name,
        all.map(({ name }) => name),
      ),
    );
}

export async function noteListening(db: Db, name: string, problem: string | null): Promise<void> {
  await db.update(recipients).set(asStored({ problem })).where(eq(recipients.name, name));
}

export async function nextDelivery(db: Db, recipient: string): Promise<Delivery | null> {
  const [row] = await db
    .select()
    .from(outbox)
    .where(and(eq(outbox.recipient, recipient), lte(outbox.dueAt, sql`now()`)))
    .orderBy(asc(outbox.version))
    .limit(1);
  return row ?? null;
}

const deliveryIs = ({ recipient, subject }: Delivery) =>
  and(eq(outbox.recipient, recipient), eq(outbox.subject, subject));

/** Newer news that came meanwhile stays. */
export async function closeDelivery(db: Db, delivery: Delivery): Promise<void> {
  await db.delete(outbox).where(and(deliveryIs(delivery), eq(outbox.version, delivery.version)));
}

export async function deferDelivery(
  db: Db,
  delivery: Delivery,
  until: number,
  problem: string | null,
): Promise<void> {
  await db
    .update(outbox)
    .set({ tries: delivery.tries + 1, dueAt: new Date(until), problem: asStored(problem) })
    .where(deliveryIs(delivery));
}

export function recipientProblems(
  db: Db,
): Promise<{ name: string; listening: string | null; undelivered: number; delivering: string | null }[]> {
  return db
    .select({
      name: recipients.name,
      listening: recipients.problem,
      undelivered: count(outbox.subject),
      delivering: max(outbox.problem),
    })
    .from(recipients)
    .leftJoin(outbox, and(eq(outbox.recipient, recipients.name), isNotNull(outbox.problem)))
    .groupBy(recipients.name)
    .orderBy(asc(recipients.name));
}
