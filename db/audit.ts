import { and, desc, lt, sql } from "drizzle-orm";
import { mapTexts, maskAddress, maskAddressesIn } from "../core/formats/address-secrets.ts";
import type { Db } from "./connect.ts";
import { audit } from "./schema.ts";
import { asStored } from "./storable.ts";
import { hasWord, wordsOf } from "./words.ts";

const USER_INFO_OR_QUERY = String.raw`(?<=://)[^\s"]*@|\?[^\s"]+=[^\s"]*`;

/** Applied on reading too, since a row may be older than the refusal of secrets in addresses. */
const masked = <T extends { input: unknown; refusal: string | null }>(entry: T): T => ({
  ...entry,
  input: mapTexts(entry.input, (text) => maskAddressesIn(/^\w+:\/\//.test(text) ? maskAddress(text) : text)),
  refusal: entry.refusal && maskAddressesIn(entry.refusal),
});

export async function recordAudit(
  db: Db,
  entry: Omit<typeof audit.$inferSelect, "id" | "at" | "token">,
): Promise<void> {
  await db.insert(audit).values(asStored(masked(entry)));
}

export async function recentAudit(
  db: Db,
  { limit, before, search }: { limit: number; before?: number; search: string },
): Promise<(typeof audit.$inferSelect)[]> {
  const whole = sql`concat_ws(' ', ${audit.person}, ${audit.action}, ${audit.input}::text, ${audit.refusal})`;
  // A search must not confirm what the mask hides.
  const text = sql`regexp_replace(${whole}, ${USER_INFO_OR_QUERY}, '', 'g')`;
  const rows = await db
    .select()
    .from(audit)
    .where(
      and(before ? lt(audit.id, before) : undefined, ...wordsOf(search).map((word) => hasWord(text, word))),
    )
    .orderBy(desc(audit.id))
    .limit(limit);
  return rows.map(masked);
}
