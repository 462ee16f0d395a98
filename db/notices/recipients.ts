import { and, asc, count, eq, isNotNull, max, notInArray, sql } from "drizzle-orm";
import type { RecipientCall } from "../../core/ports/channel.ts";
import type { Db } from "../connect.ts";
import { waitingJobs } from "../jobs/lists.ts";
import { asStored } from "../storable.ts";
import { addWork } from "../work/queue.ts";
import { work } from "../work/tables.ts";
import { recipients } from "./tables.ts";

export type Recipient = Pick<typeof recipients.$inferSelect, "name" | "port">;

function addressOf(call: RecipientCall): [Recipient["port"], string] {
  if ("ask" in call) return ["channel", call.ask.jobId];
  if ("withdraw" in call) return ["channel", call.withdraw];
  return ["notifier", "notify" in call ? call.notify.jobId : `report ${call.report.id}`];
}

/** Queues the call for each recipient of its port. Newer news of a subject takes the older one's place. */
export async function post(db: Db, call: RecipientCall): Promise<void> {
  const [port, subject] = addressOf(call);
  for (const { name } of await db.select().from(recipients).where(eq(recipients.port, port)))
    await addWork(db, "message", { key: `${name}\n${subject}`, input: { recipient: name, call } });
}

export const recipientOf = (key: string): string => key.slice(0, key.indexOf("\n"));

const recipientOfMessage = sql`${work.input} ->> 'recipient'`;

/** A new channel is told of the waits that are open. With `only`, any other is dropped with all that it had yet to be told. */
export function saveRecipients(db: Db, all: Recipient[], only: boolean): Promise<void> {
  const names = all.map(({ name }) => name);
  return db.transaction(async (tx) => {
    const added =
      all.length > 0 ? await tx.insert(recipients).values(all).onConflictDoNothing().returning() : [];
    if (added.some(({ port }) => port === "channel"))
      for (const { id, project } of await waitingJobs(tx)) await addWork(tx, "ask", { key: id, project });
    if (!only) return;
    await tx.delete(recipients).where(notInArray(recipients.name, names));
    await tx.delete(work).where(and(eq(work.kind, "message"), notInArray(recipientOfMessage, names)));
  });
}

export async function noteListening(db: Db, name: string, problem: string | null): Promise<void> {
  await db.update(recipients).set(asStored({ problem })).where(eq(recipients.name, name));
}

export function recipientProblems(
  db: Db,
): Promise<{ name: string; listening: string | null; undelivered: number; delivering: string | null }[]> {
  return db
    .select({
      name: recipients.name,
      listening: recipients.problem,
      undelivered: count(work.id),
      delivering: max(work.problem),
    })
    .from(recipients)
    .leftJoin(
      work,
      and(eq(work.kind, "message"), eq(recipientOfMessage, recipients.name), isNotNull(work.problem)),
    )
    .groupBy(recipients.name)
    .orderBy(asc(recipients.name));
}
