import { and, asc, eq, gt, lt, type SQL } from "drizzle-orm";
import type { Db } from "./connect.ts";
import { storePassword } from "./passwords.ts";
import { announceAccess, hashOf, newToken } from "./people.ts";
import { invitations, people } from "./schema.ts";

export type Invitation = Pick<typeof invitations.$inferSelect, "login" | "role" | "invitedBy" | "expiresAt">;

const { login, role, invitedBy, expiresAt } = invitations;
const fields = { login, role, invitedBy, expiresAt };

const valid = (token: string): SQL | undefined =>
  and(eq(invitations.hash, hashOf(token)), gt(expiresAt, new Date()));

/** Gives its token. An earlier invitation for the same login ends. */
export async function invite(db: Db, invitation: Invitation): Promise<string> {
  const token = newToken();
  const row = { ...invitation, hash: hashOf(token), createdAt: new Date() };
  await db.delete(invitations).where(lt(expiresAt, new Date()));
  await db.insert(invitations).values(row).onConflictDoUpdate({ target: login, set: row });
  await announceAccess(db);
  return token;
}

export const listInvitations = (db: Db): Promise<Invitation[]> =>
  db.select(fields).from(invitations).where(gt(expiresAt, new Date())).orderBy(asc(login));

export const findInvitation = async (db: Db, token: string): Promise<Invitation | null> =>
  (await db.select(fields).from(invitations).where(valid(token)))[0] ?? null;

/** False if there was none. */
export async function revokeInvitation(db: Db, whose: string): Promise<boolean> {
  const rows = await db.delete(invitations).where(eq(login, whose)).returning({ login });
  await announceAccess(db);
  return rows.length > 0;
}

/** Adds the person if they are new, and stores their password. True for one caller only. */
export function acceptInvitation(db: Db, token: string, passwordHash: string): Promise<boolean> {
  return db.transaction(async (tx) => {
    const [taken] = await tx.delete(invitations).where(valid(token)).returning(fields);
    if (!taken) return false;
    if (taken.role) {
      const person = { login: taken.login, role: taken.role };
      const added = await tx.insert(people).values(person).onConflictDoNothing().returning();
      // Somebody was given this login meanwhile, and the invitation is no key to their account.
      if (added.length === 0) return false;
    }
    await storePassword(tx, taken.login, passwordHash);
    return true;
  });
}
