import { and, asc, eq, inArray } from "drizzle-orm";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { AttachmentView, NewAttachment } from "../../core/contracts/thread.ts";
import { checkRoom, uniqueName, whyNoRoom } from "../../core/formats/attachments.ts";
import { cards } from "../board/tables.ts";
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

/** What a pass of this card is told of: its split's parent's attachments, and then its own. No two have one name. */
export async function passAttachments(
  db: Db,
  project: string,
  card: number,
): Promise<(Attachment & { card: number })[]> {
  const own = (await listAttachments(db, project, card)).map((it) => ({ ...it, card }));
  const [{ parent } = { parent: null }] = await db
    .select({ parent: cards.parent })
    .from(cards)
    .where(and(eq(cards.project, project), eq(cards.id, card)));
  if (parent === null) return own;
  const taken = own.map((it) => it.name);
  const inherited = (await listAttachments(db, project, parent)).map((it) => {
    const unique = uniqueName(it.name, taken);
    taken.push(unique);
    return { ...it, name: unique, card: parent };
  });
  return [...inherited, ...own];
}

/** Those of `passAttachments` whose content was kept. */
export async function attachmentFiles(db: Db, project: string, card: number): Promise<AttachmentFile[]> {
  const wanted = await passAttachments(db, project, card);
  const ids = wanted.map((it) => it.id);
  const rows = await db.select({ id, data }).from(attachments).where(inArray(id, ids));
  return wanted.flatMap((it) => {
    const content = rows.find((row) => row.id === it.id)?.data;
    return content ? { name: it.name, mime: it.mime, data: content, entry: it.entry } : [];
  });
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

/** A file from the forge, or why it could not be had. */
export type Fetched = NewAttachment | { name: string; source: string; problem: string };

export const isFetched = (attachment: Attachment): boolean => !attachment.source?.startsWith("sha256:");

export const whyCardIsFull = async (db: Db, project: string, card: number): Promise<string | null> =>
  whyNoRoom(1, keptSizes(await listAttachments(db, project, card)));

/**
 * It takes the place of what the card had from that source. A file for which there is no room is stored without its
 * content, so that the card names it.
 */
export function keepFetched(
  db: Db,
  project: string,
  card: number,
  message: number | null,
  file: Fetched,
): Promise<void> {
  return db.transaction(async (tx) => {
    await tx.delete(attachments).where(and(ofCard(project, card), eq(source, file.source)));
    const all = await lockAttachments(tx, project, card);
    const length = "data" in file ? file.data.length : 0;
    const why = "problem" in file ? file.problem : whyNoRoom(length, keptSizes(all));
    const taken = all.map((it) => it.name);
    await tx.insert(attachments).values({
      ...{ project, card, entry: message, mime: "application/octet-stream", size: length, ...file },
      name: uniqueName(file.name, taken),
      ...(why && { problem: why, data: null }),
    });
  });
}

/** The files with this problem are fetched again. */
export async function forgetProblem(db: Db, project: string, card: number, why: string): Promise<void> {
  await db.delete(attachments).where(and(ofCard(project, card), eq(problem, why)));
}

/** Gives its name. A file from the forge leaves a note behind, or the next pass would fetch it again. */
export function removeAttachment(
  db: Db,
  project: string,
  card: number,
  wanted: number,
  person: string,
): Promise<string> {
  return db.transaction(async (tx) => {
    const found = (await lockAttachments(tx, project, card)).find((it) => it.id === wanted);
    if (!found) throw noSuchAttachment(project, card, wanted);
    const note = { data: null, problem: `${person} removed it.` };
    if (isFetched(found) && !found.problem) await tx.update(attachments).set(note).where(eq(id, wanted));
    else await tx.delete(attachments).where(eq(id, wanted));
    return found.name;
  });
}
