import { and, desc, lt, sql } from "drizzle-orm";
import type { Db } from "./connect.ts";
import { audit } from "./schema.ts";
import { asStored } from "./storable.ts";
import { hasWord, wordsOf } from "./words.ts";

export async function recordAudit(
  db: Db,
  entry: Omit<typeof audit.$inferSelect, "id" | "at">,
): Promise<void> {
  await db.insert(audit).values(asStored(entry));
}

export function recentAudit(
  db: Db,
  { limit, before, search }: { limit: number; before?: number; search: string },
): Promise<(typeof audit.$inferSelect)[]> {
  const text = sql`concat_ws(' ', ${audit.person}, ${audit.action}, ${audit.input}::text, ${audit.refusal})`;
  return db
    .select()
    .from(audit)
    .where(
      and(before ? lt(audit.id, before) : undefined, ...wordsOf(search).map((word) => hasWord(text, word))),
    )
    .orderBy(desc(audit.id))
    .limit(limit);
}
