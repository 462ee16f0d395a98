import { eq } from "drizzle-orm";
import { keyOf, type Occasion } from "../../core/receipts/occasion.ts";
import type { Db } from "../connect.ts";
import { addWork } from "../work/queue.ts";
import { receipts } from "./tables.ts";

export type StoredReceipt = typeof receipts.$inferSelect;

export async function readReceipt(db: Db, occasion: Occasion): Promise<StoredReceipt | null> {
  const [row] = await db
    .select()
    .from(receipts)
    .where(eq(receipts.occasion, keyOf(occasion)));
  return row ?? null;
}

export async function saveReceipt(db: Db, receipt: StoredReceipt): Promise<void> {
  await db.insert(receipts).values(receipt).onConflictDoUpdate({ target: receipts.occasion, set: receipt });
}

/** Has the worker issue a receipt, or bring it up to date. Call it in the transaction that has the news. */
export async function requestReceipt(tx: Db, project: string, occasion: Occasion): Promise<void> {
  await addWork(tx, "issue_receipt", { key: keyOf(occasion), project, input: { project, occasion } });
}
