import { and, asc, eq } from "drizzle-orm";
import type { Db } from "../connect.ts";
import { attachments } from "./tables.ts";

export interface AttachmentFile {
  name: string;
  mime: string;
  data: Uint8Array;
  /** The message that brought it, or null for the ticket. */
  entry: number | null;
}

/** A card's attachments whose content was kept, oldest first. */
export async function attachmentFiles(db: Db, project: string, card: number): Promise<AttachmentFile[]> {
  const { name, mime, data, entry } = attachments;
  const rows = await db
    .select({ name, mime, data, entry })
    .from(attachments)
    .where(and(eq(attachments.project, project), eq(attachments.card, card)))
    .orderBy(asc(attachments.id));
  return rows.flatMap((row) => (row.data ? { ...row, data: row.data } : []));
}
