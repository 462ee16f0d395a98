import { eq, isNull, or, sql } from "drizzle-orm";
import { announceToBoards } from "../changes.ts";
import type { Db } from "../connect.ts";
import { asStored } from "../storable.ts";
import { pauses } from "./tables.ts";

export type PickupPause = typeof pauses.$inferSelect;

/** The installation's comes first. With a project, only those that hold it. */
export function readPauses(db: Db, project?: string): Promise<PickupPause[]> {
  return db
    .select()
    .from(pauses)
    .where(project === undefined ? undefined : or(isNull(pauses.project), eq(pauses.project, project)))
    .orderBy(sql`${pauses.project} nulls first`);
}

/** A pause that is there already stays as it is. */
export async function addPause(db: Db, pause: Omit<PickupPause, "at">): Promise<void> {
  await db.insert(pauses).values(asStored(pause)).onConflictDoNothing();
  await announceToBoards(db);
}

export async function liftPause(db: Db, project: string | null): Promise<void> {
  await db.delete(pauses).where(project === null ? isNull(pauses.project) : eq(pauses.project, project));
  await announceToBoards(db);
}
