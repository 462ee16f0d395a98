import { and, asc, desc, eq, inArray, lt, sql } from "drizzle-orm";
import { mapTexts, maskAddress, maskAddressesIn } from "../../core/formats/address-secrets.ts";
import { storable } from "../../core/formats/text.ts";
import { cards } from "../board/tables.ts";
import type { Db } from "../connect.ts";
import { exchanges, wishes } from "../exchanges/tables.ts";
import { asStored } from "../storable.ts";
import { hasWord, wordsOf } from "../words.ts";
import { audit } from "./tables.ts";

type Entry = typeof audit.$inferSelect;

/** Words for an entry's fields, by field. An empty text says that another name covers that field. */
export type Names = Record<string, string | undefined>;

const USER_INFO_OR_QUERY = String.raw`(?<=://)[^\s"]*@|\?[^\s"]+=[^\s"]*`;
/** One of our own tokens or links, pasted into a name or a note. */
const OWN_SECRET = String.raw`bf_[\w-]{43}`;
const OPENING_LENGTH = 100;

const maskWords = (text: string): string =>
  maskAddressesIn(text).replace(new RegExp(OWN_SECRET, "g"), "bf_***");

/** Applied on reading too, since a row may be older than the refusal of secrets in addresses. */
const masked = <T extends { input: unknown }>(entry: T): T => ({
  ...mapTexts(entry, maskWords),
  input: mapTexts(entry.input, (text) => maskWords(/^\w+:\/\//.test(text) ? maskAddress(text) : text)),
});

export async function recordAudit(
  db: Db,
  entry: Pick<Entry, "person" | "action" | "input" | "refusal"> &
    Partial<Pick<Entry, "token" | "channel"> & { names: Names }>,
): Promise<void> {
  // Masking goes through JSON, which drops the names that are undefined.
  await db.insert(audit).values(asStored(masked(entry)) as typeof audit.$inferInsert);
}

/** `titles` has the words that each action is shown under, so that a search finds those too. */
export async function recentAudit(
  db: Db,
  { limit, before, search }: { limit: number; before?: number; search: string },
  titles: Record<string, string>,
): Promise<Entry[]> {
  const whole = sql`concat_ws(' ', ${audit.person}, ${audit.channel}, ${audit.token} ->> 'id', ${audit.token} ->> 'name',
    ${audit.action}, ${JSON.stringify(titles)}::text::jsonb ->> ${audit.action}, ${audit.input}::text, ${audit.refusal},
    (select string_agg(value, ' ') from json_each_text(${audit.names})),
    case when ${audit.refusal} is not null then 'refused' end)`;
  // A search must not confirm what the mask hides.
  const text = sql`regexp_replace(${whole}, ${`${USER_INFO_OR_QUERY}|${OWN_SECRET}`}, '', 'g')`;
  const rows = await db
    .select()
    .from(audit)
    .where(
      and(before ? lt(audit.id, before) : undefined, ...wordsOf(search).map((word) => hasWord(text, word))),
    )
    .orderBy(desc(audit.id))
    .limit(limit);
  return rows.map((row) => ({ ...masked(row), at: row.at }));
}

export async function cardTitles(db: Db, project: string, ids: number[]): Promise<Map<number, string>> {
  const rows = await db
    .select({ id: cards.id, title: cards.title })
    .from(cards)
    .where(and(eq(cards.project, storable(project)), inArray(cards.id, ids)));
  return new Map(rows.map(({ id, title }) => [id, title]));
}

/** Until it has a requirement, a wish goes by the words that began it. */
export async function wishTitle(db: Db, id: number): Promise<{ project: string; title: string } | null> {
  const [wish] = await db
    .select({
      project: wishes.project,
      title: sql<string>`coalesce(${wishes.requirement} ->> 'title', left(${exchanges.said}, ${OPENING_LENGTH}), '')`,
    })
    .from(wishes)
    .leftJoin(exchanges, eq(exchanges.wish, wishes.id))
    .where(eq(wishes.id, id))
    .orderBy(asc(exchanges.createdAt))
    .limit(1);
  return wish ?? null;
}
