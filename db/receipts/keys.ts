import { desc, isNull, sql } from "drizzle-orm";
import type { Db } from "../connect.ts";
import { lockUntilCommit } from "../locks.ts";
import { receiptKeys } from "./tables.ts";

export type StoredKey = typeof receiptKeys.$inferSelect;
export type NewKey = Pick<StoredKey, "name" | "publicKey" | "encrypted">;

/** The key that signs comes first, and then the earlier ones, newest first. */
export const listKeys = (db: Db): Promise<StoredKey[]> =>
  db
    .select()
    .from(receiptKeys)
    .orderBy(sql`${desc(receiptKeys.replacedAt)} nulls first`);

/** Makes `key` the one that signs, if `replaces` is the id of the present one, or null where there is none. */
export function installKey(db: Db, key: NewKey, replaces: string | null): Promise<void> {
  return db.transaction(async (tx) => {
    await lockUntilCommit(tx, "receipt key");
    const isPresent = isNull(receiptKeys.replacedAt);
    const [present] = await tx.select().from(receiptKeys).where(isPresent);
    if ((present?.name ?? null) !== replaces) return;
    await tx
      .update(receiptKeys)
      .set({ encrypted: null, replacedAt: sql`clock_timestamp()` })
      .where(isPresent);
    await tx.insert(receiptKeys).values(key);
  });
}
