import { and, eq, gt, inArray, like, lt, not, sql } from "drizzle-orm";
import type { Caller } from "../../core/contracts/people.ts";
import type { Db } from "../connect.ts";
import { hashOf, newToken } from "../people/people.ts";
import { browserSessions, tokens } from "../people/tables.ts";
import { previewVisits } from "./tables.ts";

const LINK_MS = 15 * 60_000;
const VISIT_MS = 12 * 3_600_000;

const ofPreview = (previewId: string, secrets: string[]) =>
  and(
    eq(previewVisits.previewId, previewId),
    inArray(previewVisits.hash, secrets.map(hashOf)),
    gt(previewVisits.expiresAt, new Date()),
  );

/** Gives the token of a link that lets its holder in once. */
export async function addLink(db: Db, previewId: string, { sessionId, token }: Caller): Promise<string> {
  const secret = newToken();
  const [own] = token
    ? await db
        .select()
        .from(tokens)
        .where(like(tokens.hash, `${token.id}%`))
    : [];
  await db.delete(previewVisits).where(lt(previewVisits.expiresAt, new Date()));
  await db.insert(previewVisits).values({
    hash: hashOf(secret),
    previewId,
    sessionId,
    tokenHash: own?.hash,
    expiresAt: new Date(Date.now() + LINK_MS),
  });
  return secret;
}

/** Spends a link, and gives the value for the visitor's cookie. Null if it is not a link that is still good. */
export async function spendLink(db: Db, previewId: string, link: string): Promise<string | null> {
  const secret = newToken();
  const rows = await db
    .update(previewVisits)
    .set({ hash: hashOf(secret), entered: true, expiresAt: new Date(Date.now() + VISIT_MS) })
    .where(and(ofPreview(previewId, [link]), not(previewVisits.entered)))
    .returning({ hash: previewVisits.hash });
  return rows.length > 0 ? secret : null;
}

/** Whether one of these cookie values belongs to somebody whose session or API token still holds. */
export async function isVisitor(db: Db, previewId: string, cookies: string[]): Promise<boolean> {
  if (cookies.length === 0) return false;
  const stillHolds = sql`case when ${tokens.hash} is null then ${browserSessions.expiresAt} > now()
    else coalesce(${tokens.expiresAt} > now(), true) end`;
  const rows = await db
    .select({ hash: previewVisits.hash })
    .from(previewVisits)
    .leftJoin(browserSessions, eq(browserSessions.id, previewVisits.sessionId))
    .leftJoin(tokens, eq(tokens.hash, previewVisits.tokenHash))
    .where(and(ofPreview(previewId, cookies), previewVisits.entered, stillHolds));
  return rows.length > 0;
}
