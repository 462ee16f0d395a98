import { and, eq, inArray, lt, sql } from "drizzle-orm";
import type { PersonRole } from "../../core/contracts/people.ts";
import type { Db } from "../connect.ts";
import { jobs, keptFiles } from "./tables.ts";

export interface NewKeptFile {
  jobId: string;
  /** The effect that made it. */
  key: number;
  path: string;
  imageType: string | null;
  /** Who may open it. */
  role: PersonRole;
  data: Uint8Array;
}

/** Keeping a path again replaces the file. Gives its id. */
export async function keepFile(db: Db, file: NewKeptFile): Promise<number> {
  const about = { imageType: file.imageType, role: file.role, size: file.data.length };
  const set = { ...about, data: sql`excluded.data` };
  const [row] = await db
    .insert(keptFiles)
    .values({ ...file, ...about })
    .onConflictDoUpdate({ target: [keptFiles.jobId, keptFiles.key, keptFiles.path], set })
    .returning({ id: keptFiles.id });
  return row?.id ?? 0;
}

/** Null if there is no such file, or it is no longer kept. */
export async function readKeptFile(db: Db, id: number): Promise<typeof keptFiles.$inferSelect | null> {
  const [row] = await db.select().from(keptFiles).where(eq(keptFiles.id, id));
  return row ?? null;
}

/** A job's files without their content. */
export function listKeptFiles(
  db: Db,
  jobId: string,
): Promise<{ id: number; key: number; path: string; role: PersonRole }[]> {
  const { id, key, path, role } = keptFiles;
  return db.select({ id, key, path, role }).from(keptFiles).where(eq(keptFiles.jobId, jobId));
}

/** Removes what these effects have kept. */
export async function dropKeptFiles(db: Db, jobId: string, keys: number[]): Promise<void> {
  await db.delete(keptFiles).where(and(eq(keptFiles.jobId, jobId), inArray(keptFiles.key, keys)));
}

/** A job that still runs keeps its files, however old they are. */
export async function removeOldFiles(db: Db, days: number): Promise<void> {
  const before = new Date(Date.now() - days * 86_400_000);
  const ended = db
    .select({ id: jobs.id })
    .from(jobs)
    .where(and(jobs.ended, lt(jobs.updatedAt, before)));
  await db.delete(keptFiles).where(and(lt(keptFiles.createdAt, before), inArray(keptFiles.jobId, ended)));
}
