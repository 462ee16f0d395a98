import type { Ticket } from "../../core/contracts/card.ts";
import type { Told } from "../../core/contracts/jobs/fact.ts";
import type { Job } from "../../core/contracts/jobs/job.ts";
import type { EntryDetails, NewAttachment, ThreadEntry, Via } from "../../core/contracts/thread.ts";
import { sameText, storable } from "../../core/formats/text.ts";
import { editOf } from "../../core/formats/tickets/edits.ts";
import { sameTicket } from "../../core/formats/tickets/ticket.ts";
import { repliedWait } from "../../core/lifecycle/messages.ts";
import { readCard, rewriteCard } from "../board/cards.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { noteLesson } from "../exchanges/lessons.ts";
import { liveAnswers } from "../jobs/answers.ts";
import { append, lockLiveJob } from "../jobs/journal.ts";
import { insertAttachments } from "./attachments.ts";
import { entriesFrom, insertEntry, type NewEntry } from "./entries.ts";

// An entry and the fact that tells the card's job of it are written together, so neither exists without the other.

export interface Message {
  author: string;
  via: Via;
  text: string;
  details?: EntryDetails;
  /** With this, giving the message again adds nothing, unless its text has changed. */
  origin?: string;
  /** It is a stranger's. Agents get it as a quotation, and it starts nothing. */
  quote?: true;
  /** It is from before the factory read comments there. Later passes get it, and it starts nothing. */
  old?: true;
  /** It was written on the issue while that showed this wait. */
  reply?: Told["reply"];
  files?: NewAttachment[];
}

async function enter(
  tx: Db,
  project: string,
  card: number,
  job: Job | null,
  entry: NewEntry,
  news: Omit<Told, "type" | "late"> | null,
): Promise<{ entry: ThreadEntry; job: Job | null }> {
  await announce(tx, { topic: "card", project, card, only: [] });
  if (!job || !news || job.merged || job.ending)
    return { entry: await insertEntry(tx, project, card, { ...entry, jobId: job?.id }), job };
  const late = (await liveAnswers(tx, job.id)).length > 0;
  const fact: Told = { type: "told", ...news, ...(late && { late }) };
  const details = { ...entry.details, answers: repliedWait(job, fact)?.cause };
  return {
    entry: await insertEntry(tx, project, card, { ...entry, details, jobId: job.id, seq: job.seq + 1 }),
    job: await append(tx, job, fact),
  };
}

/** Adds what people have said to a card's thread, in order, and gives the entries that are new. */
export function addMessages(
  db: Db,
  project: string,
  card: number,
  messages: Message[],
): Promise<ThreadEntry[]> {
  return db.transaction(async (tx) => {
    let job = await lockLiveJob(tx, project, card);
    const origins = messages.flatMap(({ origin }) => origin ?? []);
    const known = await entriesFrom(tx, project, card, origins);
    const added: ThreadEntry[] = [];
    for (const { quote, old, reply, files = [], ...message } of messages) {
      const { author: person, via, text, origin } = message;
      const earlier = origin ? known.get(origin) : undefined;
      if (earlier && sameText(earlier.text, storable(text))) continue;
      const details = { ...message.details, replaces: earlier?.id };
      const what = details.requestsChanges ? "objection" : "message";
      // An old comment that is edited is no reply to a newer question.
      const news = quote || old ? null : ({ person, via, what, reply: earlier ? undefined : reply } as const);
      const entered = await enter(
        tx,
        project,
        card,
        job,
        { ...message, details, kind: quote ? "quote" : "message" },
        news,
      );
      await insertAttachments(tx, project, card, entered.entry.id, files);
      await noteLesson(tx, project, card, entered.entry);
      added.push(entered.entry);
      job = entered.job;
    }
    return added;
  });
}

/** Adds files to a ticket. If the card has a job, a message tells it of them. */
export function attachToTicket(
  db: Db,
  project: string,
  card: number,
  author: string,
  files: NewAttachment[],
): Promise<void> {
  return db.transaction(async (tx) => {
    const job = await lockLiveJob(tx, project, card);
    const names = (await insertAttachments(tx, project, card, null, files)).map(({ name }) => name);
    const text = `Attached to the ticket: ${names.join(", ")}`;
    if (job && names.length > 0) await addMessages(tx, project, card, [{ author, via: "factory", text }]);
  });
}

/**
 * Stores a ticket's new text, and notes the edit in its thread. The card's job gets it at once, unless it is `doubted`.
 * A caller that locks the card has to lock its job first.
 */
export function editTicket(
  db: Db,
  project: string,
  card: number,
  ticket: Ticket,
  { via = "factory", doubted = false }: { via?: Via; doubted?: boolean } = {},
): Promise<void> {
  return db.transaction(async (tx) => {
    const job = await lockLiveJob(tx, project, card);
    const before = await readCard(tx, project, card);
    await rewriteCard(tx, project, card, ticket);
    if (sameTicket(before, ticket)) return;
    const entry: NewEntry = {
      kind: "edit",
      via,
      text: editOf(before, ticket),
      details: { ...(doubted && { doubted }), ...(ticket.title !== before.title && { title: ticket.title }) },
    };
    await enter(tx, project, card, job, entry, doubted ? null : { person: null, via, what: "edit" });
  });
}
