import { and, asc, eq } from "drizzle-orm";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { AttachmentView, NewAttachment } from "../../core/contracts/thread.ts";
import { checkRoom, uniqueName } from "../../core/formats/attachments.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { lockUntilCommit } from "../locks.ts";
import { attachments } from "./tables.ts";

export interface AttachmentFile {
  name: string;
  mime: string;
  data: Uint8Array;
  /** The message that brought it, or null for the ticket. */
  entry: number | null;
}

export type Attachment = AttachmentView & { source: string | null };

const ofCard = (project: string, card: number) =>
  and(eq(attachments.project, project), eq(attachments.card, card));

const { id, name, mime, size, data, entry, problem, source } = attachments;
const described = { id, name, mime, bytes: size, entry, problem, source };

/** Oldest first, without their content. */
export const listAttachments = (db: Db, project: string, card: number): Promise<Attachment[]> =>
  db.select(described).from(attachments).where(ofCard(project, card)).orderBy(asc(id));

/** A card's attachments whose content was kept, oldest first. */
export async function attachmentFiles(db: Db, project: string, card: number): Promise<AttachmentFile[]> {
  const rows = await db
    .select({ name, mime, data, entry })
    .from(attachments)
    .where(ofCard(project, card))
    .orderBy(asc(id));
  return rows.flatMap((row) => (row.data ? { ...row, data: row.data } : []));
}

const noSuchAttachment = (project: string, card: number, wanted: number): Refusal =>
  new Refusal(
    "not_found",
    `Card ${card} has no attachment ${wanted}.`,
    `See those that it has with: beeverforge card thread ${project} ${card}`,
  );

export async function readAttachment(db: Db, project: string, card: number, wanted: number) {
  const [row] = await db
    .select({ name, mime, data, problem })
    .from(attachments)
    .where(and(ofCard(project, card), eq(id, wanted)));
  if (!row) throw noSuchAttachment(project, card, wanted);
  return row;
}

/** What a card has, which nobody else can change until the transaction ends. */
async function lockAttachments(tx: Db, project: string, card: number): Promise<Attachment[]> {
  await lockUntilCommit(tx, `attachments ${project} ${card}`);
  await announce(tx, { topic: "card", project, card, only: [] });
  return listAttachments(tx, project, card);
}

const keptSizes = (all: Attachment[]): number[] => all.flatMap((it) => (it.problem ? [] : it.bytes));

/**
 * Stores all of these or refuses, and gives those that are new. A file that the ticket has already, with the same name
 * and content, is not added to it again. It tells no job: see `messages.ts`.
 */
export async function insertAttachments(
  tx: Db,
  project: string,
  card: number,
  message: number | null,
  files: NewAttachment[],
): Promise<Attachment[]> {
  if (files.length === 0) return [];
  const all = await lockAttachments(tx, project, card);
  const before = all.length;
  for (const file of files) {
    if (all.some((it) => it.entry === message && it.source === file.source)) continue;
    const row = { ...file, project, card, entry: message, size: file.data.length };
    checkRoom([row], keptSizes(all));
    row.name = uniqueName(
      file.name,
      all.map((it) => it.name),
    );
    all.push(...(await tx.insert(attachments).values(row).returning(described)));
  }
  return all.slice(before);
}

export const removeAttachment = (db: Db, project: string, card: number, wanted: number): Promise<string> =>
  db.transaction(async (tx) => {
    const found = (await lockAttachments(tx, project, card)).find((it) => it.id === wanted);
    if (!found) throw noSuchAttachment(project, card, wanted);
    await tx.delete(attachments).where(eq(id, wanted));
    return found.name;
  });
