import { randomBytes } from "node:crypto";
import { and, eq, like } from "drizzle-orm";
import type { Db } from "../connect.ts";
import { ownComments } from "./tables.ts";

export type OwnComment = typeof ownComments.$inferSelect;

const keyIs = (project: string, key: string) =>
  and(eq(ownComments.project, project), eq(ownComments.key, key));

/** Notes that a comment is about to be written. `fresh` says that nobody has tried before. */
export async function reserveComment(
  db: Db,
  project: string,
  key: string,
): Promise<OwnComment & { fresh: boolean }> {
  const nonce = randomBytes(12).toString("hex");
  const [row] = await db
    .insert(ownComments)
    .values({ project, key, nonce })
    .onConflictDoUpdate({ target: [ownComments.project, ownComments.key], set: { key } })
    .returning();
  if (!row) throw new Error(`The comment ${key} was not stored.`);
  return { ...row, fresh: row.nonce === nonce };
}

export async function recordComment(
  db: Db,
  project: string,
  key: string,
  written: Pick<OwnComment, "commentId" | "digest">,
): Promise<void> {
  await db.update(ownComments).set(written).where(keyIs(project, key));
}

export const commentsUnder = (db: Db, project: string, keyPrefix: string): Promise<OwnComment[]> =>
  db
    .select()
    .from(ownComments)
    .where(and(eq(ownComments.project, project), like(ownComments.key, `${keyPrefix}%`)));
