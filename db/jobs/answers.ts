import { and, asc, desc, eq, ne } from "drizzle-orm";
import type { Job } from "../../core/contracts/jobs/job.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { signal } from "./runs.ts";
import { answers, spentSeals } from "./tables.ts";

export type StoredAnswer = typeof answers.$inferSelect;

/** Call it with the job locked. */
export async function storeAnswer(
  tx: Db,
  job: Job,
  answer: Pick<StoredAnswer, "waitId" | "person" | "payload" | "signature">,
): Promise<void> {
  await tx.insert(answers).values({ jobId: job.id, ...answer });
  await signal(tx, job.id);
  await announce(tx, { topic: "card", project: job.project, card: job.card });
}

export function liveAnswers(db: Db, jobId: string): Promise<StoredAnswer[]> {
  return db
    .select()
    .from(answers)
    .where(and(eq(answers.jobId, jobId), eq(answers.state, "live")))
    .orderBy(asc(answers.id));
}

/** The latest answer that was not refused, to that wait or else to any. */
export async function lastAnswer(db: Db, jobId: string, waitId?: number): Promise<StoredAnswer | null> {
  const toWait = waitId === undefined ? undefined : eq(answers.waitId, waitId);
  const [row] = await db
    .select()
    .from(answers)
    .where(and(eq(answers.jobId, jobId), ne(answers.state, "refused"), toWait))
    .orderBy(desc(answers.id))
    .limit(1);
  return row ?? null;
}

/** False if the seal was spent before. */
export async function spendSeal(tx: Db, nonce: string): Promise<boolean> {
  const rows = await tx.insert(spentSeals).values({ nonce }).onConflictDoNothing().returning();
  return rows.length > 0;
}

export async function closeAnswer(tx: Db, id: number, state: "spent" | "refused"): Promise<void> {
  await tx.update(answers).set({ state }).where(eq(answers.id, id));
}
