import { randomUUID } from "node:crypto";
import { and, eq, lt, ne } from "drizzle-orm";
import { text } from "drizzle-orm/pg-core";
import { own } from "../columns.ts";
import type { Db } from "../connect.ts";
import { announceAccess } from "./people.ts";
import { browserSessions, invitations, passwords, tokens } from "./tables.ts";

/** What Better Auth reads and writes. Its users are our people under its names, so there is one list of them. */
export const authTables = {
  user: own.table("people", { id: text("login").primaryKey(), username: text("login"), role: text() }),
  session: browserSessions,
  account: passwords,
};

/** Also ends every other way into the person's browser sessions: all but the session `kept`, and all links. */
export function storePassword(db: Db, login: string, hash: string, kept = ""): Promise<void> {
  return db.transaction(async (tx) => {
    await tx
      .insert(passwords)
      .values({ id: randomUUID(), userId: login, accountId: login, providerId: "credential", password: hash })
      .onConflictDoUpdate({ target: passwords.userId, set: { password: hash, updatedAt: new Date() } });
    await tx
      .delete(browserSessions)
      .where(and(eq(browserSessions.userId, login), ne(browserSessions.id, kept)));
    await tx.delete(tokens).where(and(eq(tokens.login, login), ne(tokens.kind, "api")));
    await tx.delete(invitations).where(eq(invitations.login, login));
    await announceAccess(tx);
  });
}

export async function confirmSession(db: Db, id: string): Promise<void> {
  await db.update(browserSessions).set({ confirmedAt: new Date() }).where(eq(browserSessions.id, id));
}

/** The library drops an expired session only if its browser comes back. */
export async function dropExpiredSessions(db: Db): Promise<void> {
  await db.delete(browserSessions).where(lt(browserSessions.expiresAt, new Date()));
}
