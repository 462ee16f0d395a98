import { createHash, randomBytes } from "node:crypto";
import { and, asc, eq, gt, isNull, lt, or } from "drizzle-orm";
import { type Person, scopesUpTo } from "../core/contracts/people.ts";
import type { Db } from "./connect.ts";
import { people, tokens } from "./schema.ts";

type TokenKind = (typeof tokens.$inferSelect)["kind"];

const DAY_MS = 86_400_000;
export const tokenLifetimesMs = { api: null, session: 30 * DAY_MS, link: DAY_MS } as const;

export const FIRST_ADMIN = "admin";

// Tokens are 256 random bits, so a fast hash protects them as well as a slow one would.
const hashOf = (token: string): string => createHash("sha256").update(token).digest("hex");

const valid = (token: string, kind: TokenKind) =>
  and(
    eq(tokens.hash, hashOf(token)),
    eq(tokens.kind, kind),
    or(isNull(tokens.expiresAt), gt(tokens.expiresAt, new Date())),
  );

export async function savePerson(db: Db, person: Person): Promise<void> {
  await db.insert(people).values(person).onConflictDoUpdate({ target: people.login, set: person });
}

export async function removePerson(db: Db, login: string): Promise<void> {
  await db.delete(people).where(eq(people.login, login));
}

export function listPeople(db: Db): Promise<Person[]> {
  return db.select({ login: people.login, role: people.role }).from(people).orderBy(asc(people.login));
}

export async function issueToken(
  db: Db,
  login: string,
  kind: TokenKind,
  token = `bf_${randomBytes(32).toString("base64url")}`,
): Promise<string> {
  const lifetime = tokenLifetimesMs[kind];
  const expiresAt = lifetime === null ? null : new Date(Date.now() + lifetime);
  await db.delete(tokens).where(lt(tokens.expiresAt, new Date()));
  await db
    .insert(tokens)
    .values({ hash: hashOf(token), login, kind, expiresAt, scopes: scopesUpTo("release") })
    .onConflictDoNothing();
  return token;
}

export async function personWithToken(db: Db, token: string, kind: TokenKind): Promise<Person | null> {
  const [person] = await db
    .select({ login: people.login, role: people.role })
    .from(tokens)
    .innerJoin(people, eq(people.login, tokens.login))
    .where(valid(token, kind));
  return person ?? null;
}

/** Ends a token. Gives its owner's login, to one caller only. */
export async function useUpToken(db: Db, token: string, kind: TokenKind): Promise<string | null> {
  const [row] = await db.delete(tokens).where(valid(token, kind)).returning({ login: tokens.login });
  return row?.login ?? null;
}
