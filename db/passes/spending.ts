import { asc, eq, sql } from "drizzle-orm";
import { DEFAULT_DAILY_CAP_USD } from "../../core/contracts/spending/defaults.ts";
import type { Price } from "../../core/contracts/spending/gateway.ts";
import { type Day, dailyCapReached, dayOf } from "../../core/policy/spending/allowance.ts";
import { announceToBoards } from "../changes.ts";
import type { Db } from "../connect.ts";
import { record } from "../jobs/journal.ts";
import { sleepingOn } from "../jobs/lists.ts";
import { dailySpend, prices, settings } from "./tables.ts";

// The installation's cap, its prices, and what each day has cost.

export async function today(db: Db): Promise<Day> {
  const [cap] = await db.select().from(settings).where(eq(settings.name, "dailyCapUsd"));
  const [spent] = await db
    .select()
    .from(dailySpend)
    .where(eq(dailySpend.day, dayOf(Date.now())));
  // A row without a value is a cap that was lifted.
  const capUsd = cap ? cap.value : DEFAULT_DAILY_CAP_USD;
  return { capUsd, spentUsd: spent?.usd ?? 0, estimated: spent?.estimated ?? false };
}

export async function setDailyCap(db: Db, value: number | null): Promise<void> {
  await db
    .insert(settings)
    .values({ name: "dailyCapUsd", value })
    .onConflictDoUpdate({ target: settings.name, set: { value } });
  await announceToBoards(db);
}

export async function addToToday(db: Db, usd: number, estimated: boolean): Promise<void> {
  const set = { usd: sql`${dailySpend.usd} + ${usd}`, ...(estimated && { estimated }) };
  await db
    .insert(dailySpend)
    .values({ day: dayOf(Date.now()), usd, estimated })
    .onConflictDoUpdate({ target: dailySpend.day, set });
}

/** Wakes the jobs that sleep on the daily cap, if it has been raised. */
export async function liftDailyCap(db: Db): Promise<void> {
  const sleepers = await sleepingOn(db, "daily_cap");
  if (sleepers.length === 0 || dailyCapReached(await today(db))) return;
  for (const { id } of sleepers)
    await record(db, id, (job) =>
      job.activity.sleep?.cause === "daily_cap" ? { type: "cap_lifted" } : null,
    );
}

export async function ownPrices(db: Db): Promise<Record<string, Price>> {
  const rows = await db.select().from(prices).orderBy(asc(prices.model));
  return Object.fromEntries(rows.map(({ model, price }) => [model, price]));
}

export async function setPrice(db: Db, model: string, price: Price): Promise<void> {
  await db
    .insert(prices)
    .values({ model, price })
    .onConflictDoUpdate({ target: prices.model, set: { price } });
}

export async function removePrice(db: Db, model: string): Promise<boolean> {
  return (await db.delete(prices).where(eq(prices.model, model)).returning()).length > 0;
}
