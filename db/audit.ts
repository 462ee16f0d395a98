import { desc } from "drizzle-orm";
import type { Db } from "./connect.ts";
import { audit } from "./schema.ts";
import { asStored } from "./storable.ts";

export async function recordAudit(
  db: Db,
  entry: Omit<typeof audit.$inferSelect, "id" | "at">,
): Promise<void> {
  await db.insert(audit).values(asStored(entry));
}

export const recentAudit = (db: Db, limit: number): Promise<(typeof audit.$inferSelect)[]> =>
  db.select().from(audit).orderBy(desc(audit.id)).limit(limit);
