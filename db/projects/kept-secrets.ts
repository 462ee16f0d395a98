import { and, eq, gte, inArray, isNotNull, lte, not, notExists, type SQL, sql } from "drizzle-orm";
import { taskKinds } from "../../core/contracts/work.ts";
import type { Db } from "../connect.ts";
import { exchanges } from "../exchanges/tables.ts";
import { jobs } from "../jobs/tables.ts";
import { work } from "../work/tables.ts";
import { credentials, keptSecrets } from "./tables.ts";

// Values that a box may have been given, and that the credentials do not hold: replaced ones, deleted ones, and
// the keys of an add-on's token pool. Each concerns all work that had begun when it was last in use.

type Kept = typeof keptSecrets.$inferSelect;

function usedSinceStartOf(db: Db, jobId: string): SQL {
  const begun = db.select({ at: jobs.createdAt }).from(jobs).where(eq(jobs.id, jobId));
  return gte(keptSecrets.usedUntil, sql`coalesce(${begun}, '-infinity')`);
}

export const readKept = (db: Db): Promise<Kept[]> => db.select().from(keptSecrets);

/**
 * The credentials, and then the kept values. With a job's id, only those that its boxes can have had. It is one statement,
 * so a value that is being replaced is not missed.
 */
export function readCurrentAndKept(
  db: Db,
  jobId = "",
): Promise<{ name: string; encrypted: string; isKept: boolean }[]> {
  const fieldsOf = ({ name, encrypted }: typeof credentials | typeof keptSecrets, isKept: SQL<boolean>) => ({
    name,
    encrypted,
    isKept,
  });
  return db
    .select(fieldsOf(credentials, sql`false`))
    .from(credentials)
    .unionAll(
      db.select(fieldsOf(keptSecrets, sql`true`)).from(keptSecrets).where(usedSinceStartOf(db, jobId)),
    );
}

/** `earlier` are the rows that hold the same value. */
export async function addKept(
  db: Db,
  secret: Pick<Kept, "name" | "encrypted">,
  earlier: Kept[] = [],
): Promise<void> {
  await db.insert(keptSecrets).values({ ...secret, usedUntil: sql`clock_timestamp()` });
  const ids = earlier.map(({ id }) => id);
  if (ids.length > 0) await db.delete(keptSecrets).where(inArray(keptSecrets.id, ids));
}

/** Deletes each value once every job, role's pass and task that can have had it has ended. */
export async function forgetKept(db: Db): Promise<void> {
  const open = [
    [jobs, not(jobs.ended)],
    [exchanges, eq(exchanges.state, "open")],
    [work, and(inArray(work.kind, taskKinds), isNotNull(work.dueAt))],
  ] as const;
  const unneeded = open.map(([table, isOpen]) =>
    notExists(
      db
        .select({ id: table.id })
        .from(table)
        .where(and(isOpen, lte(table.createdAt, keptSecrets.usedUntil))),
    ),
  );
  await db.delete(keptSecrets).where(and(...unneeded));
}
