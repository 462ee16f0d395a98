import { eq, sql } from "drizzle-orm";
import type { SavedSession } from "../../core/ports/session-store.ts";
import type { Db } from "../connect.ts";
import { agentSessions } from "./tables.ts";

export async function writeSession(db: Db, jobId: string, { files, ...about }: SavedSession): Promise<void> {
  await db
    .insert(agentSessions)
    .values({ jobId, about, files })
    .onConflictDoUpdate({ target: agentSessions.jobId, set: { about, files: sql`excluded.files` } });
}

export async function readSession(db: Db, jobId: string): Promise<SavedSession | null> {
  const [row] = await db.select().from(agentSessions).where(eq(agentSessions.jobId, jobId));
  return row ? { ...row.about, files: row.files } : null;
}

export async function deleteSession(db: Db, jobId: string): Promise<void> {
  await db.delete(agentSessions).where(eq(agentSessions.jobId, jobId));
}
