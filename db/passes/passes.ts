import { and, eq, isNull, ne, or, sql, sum } from "drizzle-orm";
import type { Halt, PassOwner, PassPlan } from "../../core/contracts/jobs/pass.ts";
import { isEstimated } from "../../core/contracts/spending/defaults.ts";
import { knownCost, type ModelUsage, type Reading } from "../../core/contracts/spending/gateway.ts";
import { type Allowance, allowanceFor, type Day } from "../../core/policy/spending/allowance.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { exchanges } from "../exchanges/tables.ts";
import { jobs } from "../jobs/tables.ts";
import { lockUntilCommit } from "../locks.ts";
import { asStored } from "../storable.ts";
import { addToToday, today } from "./spending.ts";
import { passes } from "./tables.ts";

// What a pass was started with and what it has spent, from before its launch. The journal gets only its result.

export interface PassRow {
  plan: PassPlan;
  usage: ModelUsage[];
  halt: Halt | null;
}

const passIs = (owner: string, key: number) => and(eq(passes.owner, owner), eq(passes.key, key));

export async function readPass(db: Db, owner: string, key: number): Promise<PassRow | null> {
  const { plan, usage, halt } = passes;
  const [row] = await db.select({ plan, usage, halt }).from(passes).where(passIs(owner, key));
  return row ?? null;
}

export async function planPass(
  db: Db,
  { id, project }: PassOwner,
  key: number,
  plan: PassPlan,
): Promise<void> {
  await db
    .insert(passes)
    .values({ owner: id, project, key, plan, usage: [] })
    .onConflictDoUpdate({ target: [passes.owner, passes.key], set: { plan, endedAt: null } });
}

/** Written before the pass is stopped, so that a worker that restarts still knows why it was. */
export async function haltPass(db: Db, owner: string, key: number, halt: Halt): Promise<void> {
  await db.update(passes).set(asStored({ halt })).where(passIs(owner, key));
}

/** Takes in a pass's totals. Only what is new goes to the day, so any reading may be booked again. */
async function book(tx: Db, owner: PassOwner, key: number, usage: ModelUsage[]): Promise<void> {
  await lockUntilCommit(tx, "spending");
  const before = (await readPass(tx, owner.id, key))?.usage;
  if (!before || JSON.stringify(before) === JSON.stringify(usage)) return;
  const more = knownCost(usage) - knownCost(before);
  if (more < 0) return;
  await addToToday(tx, more, isEstimated(usage));
  await tx.update(passes).set({ usage }).where(passIs(owner.id, key));
  if (owner.card) await announce(tx, { topic: "card", project: owner.project, card: owner.card, only: [] });
}

/** A pass that was never settled holds nothing once its owner has ended. */
async function reservedByOthers(tx: Db, { id }: PassOwner, key: number): Promise<number> {
  const live = sql`(exists (select from ${jobs} where id = ${passes.owner} and not ended)
    or exists (select from ${exchanges} where id = ${passes.owner} and state = 'open'))`;
  const [others] = await tx
    .select({ usd: sum(passes.reservedUsd) })
    .from(passes)
    .where(and(isNull(passes.endedAt), or(ne(passes.owner, id), ne(passes.key, key)), live));
  return Number(others?.usd);
}

/** Books a reading, and reserves what the pass may spend next. One pass at a time does so. */
export function reserve(
  db: Db,
  owner: PassOwner,
  key: number,
  reading: Reading,
  jobLeftUsd: number | null,
): Promise<Allowance & { day: Day }> {
  return db.transaction(async (tx) => {
    await book(tx, owner, key, reading.usage);
    const day = await today(tx);
    const allowance = allowanceFor(reading, jobLeftUsd, day, await reservedByOthers(tx, owner, key));
    const { reservedUsd } = allowance;
    await tx
      .update(passes)
      .set({ reservedUsd })
      .where(and(passIs(owner.id, key), ne(passes.reservedUsd, reservedUsd)));
    return { ...allowance, day };
  });
}

/** Books the last totals, and gives back what was reserved. */
export function settlePass(db: Db, owner: PassOwner, key: number, usage: ModelUsage[]): Promise<void> {
  return db.transaction(async (tx) => {
    await book(tx, owner, key, usage);
    const endedAt = sql`coalesce(${passes.endedAt}, ${new Date().toISOString()})`;
    await tx.update(passes).set({ reservedUsd: 0, endedAt }).where(passIs(owner.id, key));
  });
}
