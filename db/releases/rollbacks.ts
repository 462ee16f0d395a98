import { desc, eq } from "drizzle-orm";
import type { RollbackResult } from "../../core/contracts/releases/production.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { spendSeal } from "../jobs/answers.ts";
import { requestReceipt } from "../receipts/receipts.ts";
import { asStored } from "../storable.ts";
import { addTask } from "../work/tasks.ts";
import { rollbacks } from "./tables.ts";

export type StoredRollback = typeof rollbacks.$inferSelect;

/** Gives the task that carries it out. */
export function storeRollback(
  db: Db,
  sealed: Pick<StoredRollback, "project" | "payload" | "signature">,
): Promise<number> {
  return db.transaction(async (tx) => {
    const [row] = await tx.insert(rollbacks).values(sealed).returning({ id: rollbacks.id });
    await announce(tx, { topic: "production", project: sealed.project });
    return addTask(tx, "rollback", { project: sealed.project, id: row?.id ?? 0 });
  });
}

export async function readRollback(db: Db, id: number): Promise<StoredRollback> {
  const [row] = await db.select().from(rollbacks).where(eq(rollbacks.id, id));
  if (!row) throw new Error(`There is no rollback ${id}.`);
  return row;
}

/** False if another has spent the seal. This one may go on with its own, after a crash. */
export async function spendOn(db: Db, { id, spent }: StoredRollback, nonce: string): Promise<boolean> {
  return (
    spent ||
    db.transaction(async (tx) => {
      const fresh = await spendSeal(tx, nonce);
      await tx.update(rollbacks).set({ spent: fresh }).where(eq(rollbacks.id, id));
      return fresh;
    })
  );
}

export async function finishRollback(
  db: Db,
  { id, project }: StoredRollback,
  result: RollbackResult,
): Promise<void> {
  await db.transaction(async (tx) => {
    await tx.update(rollbacks).set(asStored({ result })).where(eq(rollbacks.id, id));
    if ("tag" in result) await requestReceipt(tx, project, { rollback: id });
    await announce(tx, { topic: "production", project });
  });
}

export const latestRollbacks = (db: Db, project: string, limit: number): Promise<StoredRollback[]> =>
  db.select().from(rollbacks).where(eq(rollbacks.project, project)).orderBy(desc(rollbacks.id)).limit(limit);
