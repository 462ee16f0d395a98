import { and, eq, sql } from "drizzle-orm";
import type { Ticket } from "../../core/contracts/card.ts";
import type { Job } from "../../core/contracts/jobs/job.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { asStored } from "../storable.ts";
import { jobs } from "./tables.ts";

// What a job's row holds beside its journal's state.

export async function pinnedTicket(db: Db, id: string): Promise<Ticket> {
  const [ticket] = await db.select({ title: jobs.title, body: jobs.body }).from(jobs).where(eq(jobs.id, id));
  if (!ticket) throw new Error(`There is no job ${id}.`);
  return ticket;
}

export async function pinTicket(db: Db, id: string, { title, body }: Ticket): Promise<void> {
  await db.update(jobs).set(asStored({ title, body })).where(eq(jobs.id, id));
}

export async function showProgress(
  db: Db,
  job: Pick<Job, "id" | "project" | "card">,
  progress: string | null,
): Promise<void> {
  const changed = await db
    .update(jobs)
    .set(asStored({ progress }))
    .where(and(eq(jobs.id, job.id), sql`${jobs.progress} is distinct from ${asStored(progress)}`))
    .returning({ id: jobs.id });
  if (changed.length > 0)
    await announce(db, { topic: "card", project: job.project, card: job.card, only: [] });
}
