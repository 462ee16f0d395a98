import { createHash, randomBytes } from "node:crypto";
import { and, asc, desc, eq, gt, isNotNull, isNull, lt, ne, or, type SQL, sql } from "drizzle-orm";
import { type Person, scopesUpTo } from "../core/contracts/people.ts";
import { announce } from "./changes.ts";
import type { Db } from "./connect.ts";
import { invitations, passwords, people, tokens } from "./schema.ts";

type Token = typeof tokens.$inferSelect;
type TokenKind = Token["kind"];
type Grant = Partial<Pick<Token, "name" | "scopes" | "expiresAt">>;

export const DAY_MS = 86_400_000;
export const tokenLifetimesMs = { api: null, session: 30 * DAY_MS, link: DAY_MS, chat: 15 * 60_000 } as const;
/** A busy token should not cost a write with each request. */
const LAST_USE_STEP_MS = 60_000;
const ID_LENGTH = 12;

export const FIRST_ADMIN = "admin";

export const newToken = (): string => `bf_${randomBytes(32).toString("base64url")}`;

// Tokens are 256 random bits, so a fast hash protects them as well as a slow one would.
export const hashOf = (token: string): string => createHash("sha256").update(token).digest("hex");

export const tokenId = (token: string): string => hashOf(token).slice(0, ID_LENGTH);
const storedId = sql<string>`left(${tokens.hash}, ${sql.raw(String(ID_LENGTH))})`;

const live = (kind: TokenKind): SQL | undefined =>
  and(eq(tokens.kind, kind), or(isNull(tokens.expiresAt), gt(tokens.expiresAt, new Date())));
const valid = (token: string, kind: TokenKind): SQL | undefined =>
  and(eq(tokens.hash, hashOf(token)), live(kind));

/** Open streams check their person again at this notice. */
export const announceAccess = (db: Db): Promise<void> => announce(db, { topic: "people" });

export function savePerson(db: Db, person: Person): Promise<void> {
  return db.transaction(async (tx) => {
    await tx.insert(people).values(person).onConflictDoUpdate({ target: people.login, set: person });
    await tx.delete(invitations).where(and(eq(invitations.login, person.login), isNotNull(invitations.role)));
    if (person.role !== "admin") await tx.delete(invitations).where(eq(invitations.invitedBy, person.login));
    await announceAccess(tx);
  });
}

export function removePerson(db: Db, login: string): Promise<void> {
  return db.transaction(async (tx) => {
    await tx.delete(invitations).where(eq(invitations.login, login));
    await tx.delete(people).where(eq(people.login, login));
    await announceAccess(tx);
  });
}

export type Member = Person & { hasPassword: boolean };

export function listPeople(db: Db, login?: string): Promise<Member[]> {
  return db
    .select({
      login: people.login,
      role: people.role,
      hasPassword: sql<boolean>`${passwords.id} is not null`,
    })
    .from(people)
    .leftJoin(passwords, eq(passwords.userId, people.login))
    .where(login === undefined ? undefined : eq(people.login, login))
    .orderBy(asc(people.login));
}

export const findPerson = async (db: Db, login: string): Promise<Member | null> =>
  (await listPeople(db, login))[0] ?? null;

export async function issueToken(
  db: Db,
  login: string,
  kind: TokenKind,
  token = newToken(),
  grant: Grant = {},
): Promise<string> {
  const lifetime = tokenLifetimesMs[kind];
  const expiresAt = lifetime === null ? null : new Date(Date.now() + lifetime);
  await db.delete(tokens).where(lt(tokens.expiresAt, new Date()));
  await db
    .insert(tokens)
    .values({ hash: hashOf(token), login, kind, expiresAt, scopes: scopesUpTo("write"), ...grant })
    .onConflictDoNothing();
  return token;
}

/** Makes this the token of the installation's own CLI. One that was so before ends. */
export async function keepLocalToken(db: Db, token: string): Promise<void> {
  const hash = hashOf(token);
  const local = { name: "Local CLI", scopes: scopesUpTo("release"), local: true };
  await db.delete(tokens).where(and(tokens.local, ne(tokens.hash, hash)));
  await db
    .insert(tokens)
    .values({ hash, login: FIRST_ADMIN, kind: "api", ...local })
    .onConflictDoUpdate({ target: tokens.hash, set: local });
}

export async function personWithToken(
  db: Db,
  token: string,
  kind: TokenKind,
): Promise<(Person & Pick<Token, "scopes" | "expiresAt">) | null> {
  const { scopes, expiresAt, lastUsedAt } = tokens;
  const [row] = await db
    .select({ login: people.login, role: people.role, scopes, expiresAt, lastUsedAt })
    .from(tokens)
    .innerJoin(people, eq(people.login, tokens.login))
    .where(valid(token, kind));
  if (!row) return null;
  const { lastUsedAt: last, ...person } = row;
  if (Date.now() - (last?.getTime() ?? 0) > LAST_USE_STEP_MS)
    await db.update(tokens).set({ lastUsedAt: new Date() }).where(valid(token, kind));
  return person;
}

/** Ends a token. Gives its owner's login, to one caller only. */
export async function spendToken(db: Db, token: string, kind: TokenKind): Promise<string | null> {
  const [row] = await db.delete(tokens).where(valid(token, kind)).returning({ login: tokens.login });
  return row?.login ?? null;
}

export type ApiToken = Omit<Token, "hash" | "kind" | "key"> & { id: string };

/** One person's, or everybody's. The newest come first. */
export function listApiTokens(db: Db, owner?: string): Promise<ApiToken[]> {
  const { login, name, scopes, local, lastUsedAt, expiresAt, createdAt } = tokens;
  return db
    .select({ id: storedId, login, name, scopes, local, lastUsedAt, expiresAt, createdAt })
    .from(tokens)
    .where(and(live("api"), owner === undefined ? undefined : eq(login, owner)))
    .orderBy(desc(createdAt));
}

export async function revokeApiToken(db: Db, id: string): Promise<void> {
  await db.delete(tokens).where(and(eq(tokens.kind, "api"), eq(storedId, id)));
  await announceAccess(db);
}
