import { and, eq, ne, not, or, sql, sum } from "drizzle-orm";
import { knownCost, type ModelUsage, type Reading } from "../core/contracts/gateway.ts";
import type { Job } from "../core/contracts/job.ts";
import type { Halt, PassPlan } from "../core/contracts/pass.ts";
import { type Allowance, allowanceFor, type Day } from "../core/policy/allowance.ts";
import { announce } from "./changes.ts";
import type { Db } from "./connect.ts";
import { jobs, passes } from "./schema.ts";
import { addToToday, today } from "./spending.ts";
import { asStored } from "./storable.ts";

// What a pass was started with and what it has spent, from before its launch. The journal gets only its result.

type Owner = Pick<Job, "id" | "project" | "card">;

export interface PassRow {
  plan: PassPlan;
  usage: ModelUsage[];
  halt: Halt | null;
}

const passIs = (jobId: string, key: number) => and(eq(passes.jobId, jobId), eq(passes.key, key));

export async function readPass(db: Db, jobId: string, key: number): Promise<PassRow | null> {
  const { plan, usage, halt } = passes;
  const [row] = await db.select({ plan, usage, halt }).from(passes).where(passIs(jobId, key));
  return row ?? null;
}

export async function planPass(db: Db, jobId: string, key: number, plan: PassPlan): Promise<void> {
  await db
    .insert(passes)
    .values({ jobId, key, plan, usage: [] })
    .onConflictDoUpdate({ target: [passes.jobId, passes.key], set: { plan } });
}

/** Written before the pass is stopped, so that a worker that restarts still knows why it was. */
export async function haltPass(db: Db, jobId: string, key: number, halt: Halt): Promise<void> {
  await db.update(passes).set(asStored({ halt })).where(passIs(jobId, key));
}

/** Takes in a pass's totals. Only what is new goes to the day, so any reading may be booked again. */
async function book(tx: Db, job: Owner, key: number, usage: ModelUsage[]): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended('spending', 0))`);
  const before = (await readPass(tx, job.id, key))?.usage;
  if (!before || JSON.stringify(before) === JSON.stringify(usage)) return;
  const more = knownCost(usage) - knownCost(before);
  if (more < 0) return;
  await addToToday(tx, more);
  await tx.update(passes).set({ usage }).where(passIs(job.id, key));
  await announce(tx, { topic: "card", project: job.project, card: job.card, only: [] });
}

/** Books a reading, and reserves what the pass may spend next. One pass at a time does so. */
export function reserve(
  db: Db,
  job: Owner,
  key: number,
  reading: Reading,
  jobLeftUsd: number | null,
): Promise<Allowance & { day: Day }> {
  return db.transaction(async (tx) => {
    await book(tx, job, key, reading.usage);
    const day = await today(tx);
    const [others] = await tx
      .select({ usd: sum(passes.reservedUsd) })
      .from(passes)
      .innerJoin(jobs, eq(jobs.id, passes.jobId))
      .where(and(not(jobs.ended), or(ne(passes.jobId, job.id), ne(passes.key, key))));
    const allowance = allowanceFor(reading, jobLeftUsd, day, Number(others?.usd ?? 0));
    const { reservedUsd } = allowance;
    await tx
      .update(passes)
      .set({ reservedUsd })
      .where(and(passIs(job.id, key), ne(passes.reservedUsd, reservedUsd)));
    return { ...allowance, day };
  });
}

/** Books the last totals, and gives back what was reserved. */
export function settlePass(db: Db, job: Owner, key: number, usage: ModelUsage[]): Promise<void> {
  return db.transaction(async (tx) => {
    await book(tx, job, key, usage);
    await tx.update(passes).set({ reservedUsd: 0 }).where(passIs(job.id, key));
  });
}
