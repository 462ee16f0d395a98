import { and, eq, ne, not, or, sql, sum } from "drizzle-orm";
import { EXCHANGE_PREFIX } from "../../core/contracts/exchange.ts";
import type { Job } from "../../core/contracts/jobs/job.ts";
import type { Halt, PassPlan } from "../../core/contracts/jobs/pass.ts";
import { isEstimated } from "../../core/contracts/spending/defaults.ts";
import { knownCost, type ModelUsage, type Reading } from "../../core/contracts/spending/gateway.ts";
import { type Allowance, allowanceFor, type Day } from "../../core/policy/spending/allowance.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { exchanges } from "../exchanges/tables.ts";
import { jobs } from "../jobs/tables.ts";
import { asStored } from "../storable.ts";
import { addToToday, today } from "./spending.ts";
import { passes as jobPasses, rolePasses } from "./tables.ts";

// What a pass was started with and what it has spent, from before its launch. The journal gets only its result.

/** A job, or a role's exchange. */
export type Owner = Pick<Job, "id" | "project" | "card">;

export interface PassRow {
  plan: PassPlan;
  usage: ModelUsage[];
  halt: Halt | null;
}

const tableOf = (ownerId: string) => (ownerId.startsWith(EXCHANGE_PREFIX) ? rolePasses : jobPasses);
const passIs = (ownerId: string, key: number) =>
  and(eq(tableOf(ownerId).jobId, ownerId), eq(tableOf(ownerId).key, key));

export async function readPass(db: Db, jobId: string, key: number): Promise<PassRow | null> {
  const passes = tableOf(jobId);
  const { plan, usage, halt } = passes;
  const [row] = await db.select({ plan, usage, halt }).from(passes).where(passIs(jobId, key));
  return row ?? null;
}

export async function planPass(db: Db, jobId: string, key: number, plan: PassPlan): Promise<void> {
  const passes = tableOf(jobId);
  await db
    .insert(passes)
    .values({ jobId, key, plan, usage: [] })
    .onConflictDoUpdate({ target: [passes.jobId, passes.key], set: { plan } });
}

/** Written before the pass is stopped, so that a worker that restarts still knows why it was. */
export async function haltPass(db: Db, jobId: string, key: number, halt: Halt): Promise<void> {
  await db.update(tableOf(jobId)).set(asStored({ halt })).where(passIs(jobId, key));
}

/** Takes in a pass's totals. Only what is new goes to the day, so any reading may be booked again. */
async function book(tx: Db, job: Owner, key: number, usage: ModelUsage[]): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended('spending', 0))`);
  const before = (await readPass(tx, job.id, key))?.usage;
  if (!before || JSON.stringify(before) === JSON.stringify(usage)) return;
  const more = knownCost(usage) - knownCost(before);
  if (more < 0) return;
  await addToToday(tx, more, isEstimated(usage));
  await tx.update(tableOf(job.id)).set({ usage }).where(passIs(job.id, key));
  await announce(tx, { topic: "card", project: job.project, card: job.card, only: [] });
}

async function reservedByOthers(tx: Db, { id }: Owner, key: number): Promise<number> {
  const others = (passes: typeof jobPasses) => or(ne(passes.jobId, id), ne(passes.key, key));
  const rows = await tx
    .select({ usd: sum(jobPasses.reservedUsd) })
    .from(jobPasses)
    .innerJoin(jobs, eq(jobs.id, jobPasses.jobId))
    .where(and(not(jobs.ended), others(jobPasses)))
    .unionAll(
      tx
        .select({ usd: sum(rolePasses.reservedUsd) })
        .from(rolePasses)
        .innerJoin(exchanges, eq(exchanges.id, rolePasses.jobId))
        .where(and(eq(exchanges.state, "open"), others(rolePasses))),
    );
  return rows.reduce((total, { usd }) => total + Number(usd), 0);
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
    const passes = tableOf(job.id);
    const allowance = allowanceFor(reading, jobLeftUsd, day, await reservedByOthers(tx, job, key));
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
    const passes = tableOf(job.id);
    const endedAt = sql`coalesce(${passes.endedAt}, ${new Date().toISOString()})`;
    await tx.update(passes).set({ reservedUsd: 0, endedAt }).where(passIs(job.id, key));
  });
}
