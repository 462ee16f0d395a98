import { randomUUID } from "node:crypto";
import {
  and,
  asc,
  eq,
  inArray,
  isNotNull,
  isNull,
  lt,
  lte,
  or,
  type SQL,
  type SQLWrapper,
  sql,
} from "drizzle-orm";
import { taskKinds, type Work, type WorkInput, type WorkKind } from "../../core/contracts/work.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { asStored } from "../storable.ts";
import { unsynced } from "../unsynced.ts";
import { work } from "./tables.ts";

const KEEP_MS = 86_400_000;

/** Its kind and key, which together name a row. */
export type WorkName = Pick<Work, "kind" | "key">;

const named = ({ kind, key }: WorkName) => and(eq(work.kind, kind), eq(work.key, key));
const unchanged = ({ id, version }: Pick<Work, "id" | "version">) =>
  and(eq(work.id, id), eq(work.version, version));
const renewed = (dueAt: Date) => ({ dueAt, tries: 0, version: sql`default` });

interface NewWork<K extends WorkKind> {
  /** Left out, it takes the place of no other work. */
  key?: string;
  project?: string | null;
  input?: WorkInput<K>;
  /** In epoch milliseconds. Left out, it is due now. */
  at?: number;
}

/** Call it in the transaction that causes the work, so that neither exists without the other. Gives the row's id. */
export async function addWork<K extends WorkKind>(
  db: Db,
  kind: K,
  { key = randomUUID(), project, input, at = Date.now() }: NewWork<K>,
): Promise<number> {
  const set = { input: asStored(input ?? null), ...renewed(new Date(at)) };
  const [row] = await db
    .insert(work)
    // Its age is judged by this clock, which may differ from the database's.
    .values({ kind, key, project, createdAt: new Date(), ...set })
    .onConflictDoUpdate({ target: [work.kind, work.key], set })
    .returning({ id: work.id });
  await announce(db, { topic: "work", kind });
  return row?.id ?? 0;
}

/** Adds work that is kept by project. */
export const addProjectWork = (db: Db, kind: WorkKind, project: string, at?: number): Promise<number> =>
  addWork(db, kind, { key: project, project, at });

/** Tells the handler of unfinished work that what it rests on has changed. */
export async function renewWork(db: Db, name: WorkName): Promise<void> {
  await db
    .update(work)
    .set(renewed(new Date()))
    .where(and(named(name), isNotNull(work.dueAt)));
  await announce(db, { topic: "work", kind: name.kind });
}

export async function findWork<K extends WorkKind>(
  db: Db,
  which: number | (WorkName & { kind: K }),
): Promise<Work<K> | null> {
  const [row] = await db
    .select()
    .from(work)
    .where(typeof which === "number" ? eq(work.id, which) : named(which));
  return (row as Work<K> | undefined) ?? null;
}

export type OpenWork = Pick<Work, "id" | "kind" | "key" | "project" | "tries" | "version"> & { dueAt: Date };

/** The unfinished work of these kinds that is due by then, or is `also` wanted. What was added first comes first. */
export function openWork(db: Db, kinds: WorkKind[], by: Date, also: WorkName[]): Promise<OpenWork[]> {
  const { id, kind, key, project, tries, version, dueAt } = work;
  return db
    .select({ id, kind, key, project, tries, version, dueAt })
    .from(work)
    .where(and(inArray(kind, kinds), isNotNull(dueAt), or(lte(dueAt, by), ...also.map(named))))
    .orderBy(asc(version)) as Promise<OpenWork[]>;
}

/** Counts a try before it is made, so that work which ends its process is not started again at once. False if the row has changed. */
export async function beginTry(db: Db, seen: OpenWork, notBefore: number): Promise<boolean> {
  const rows = await db
    .update(work)
    .set({ tries: seen.tries + 1, dueAt: new Date(Math.max(notBefore, seen.dueAt.getTime())) })
    .where(and(unchanged(seen), eq(work.tries, seen.tries), isNotNull(work.dueAt), unsynced))
    .returning({ id: work.id });
  return rows.length > 0;
}

/** Stores what came of a try. Work that was added again meanwhile stays as due as that made it. */
export async function endTry(
  db: Db,
  seen: Work,
  { dueAt, tries, ...outcome }: Pick<Work, "dueAt" | "tries" | "result" | "problem">,
): Promise<void> {
  const unlessRenewed = (value: SQL, column: SQLWrapper): SQL =>
    sql`case when ${work.version} = ${seen.version} then ${value} else ${column} end`;
  await db
    .update(work)
    .set({
      ...asStored(outcome),
      dueAt: unlessRenewed(sql`${dueAt?.toISOString() ?? null}::timestamptz`, work.dueAt),
      tries: unlessRenewed(sql`${tries}::int`, work.tries),
    })
    .where(eq(work.id, seen.id));
  // A poll's problem holds the project's pickup.
  if (seen.project && outcome.problem !== seen.problem)
    await announce(db, { topic: "board", project: seen.project });
}

/** Deletes work that is done, unless it was added again meanwhile. */
export async function closeWork(db: Db, seen: Work): Promise<void> {
  await db.delete(work).where(unchanged(seen));
  if (seen.project && seen.problem) await announce(db, { topic: "board", project: seen.project });
}

/** After a day, a result is no longer asked for, and a task that never ran is no longer wanted. */
export async function forgetWork(db: Db): Promise<void> {
  const old = lt(work.createdAt, new Date(Date.now() - KEEP_MS));
  await db.delete(work).where(and(old, or(isNull(work.dueAt), inArray(work.kind, taskKinds))));
}
