import { bigint, index, integer, json, text, uniqueIndex } from "drizzle-orm/pg-core";
import type { EntryDetails, EntryKind, Via } from "../../core/contracts/thread.ts";
import { bytes, now, own, serial, time } from "../columns.ts";
import { ofProject } from "../projects/tables.ts";

/** See `ThreadEntry`. */
export const threadEntries = own.table(
  "thread_entries",
  {
    id: serial(),
    project: ofProject(),
    card: integer().notNull(),
    kind: text().$type<EntryKind>().notNull(),
    author: text(),
    via: text().$type<Via>(),
    text: text().notNull(),
    details: json().$type<EntryDetails>().notNull(),
    origin: text(),
    jobId: text(),
    seq: integer(),
    deliveredAt: time(),
    deliveredTo: text(),
    createdAt: now(),
  },
  (t) => [index().on(t.project, t.card, t.id)],
);

export const attachments = own.table(
  "attachments",
  {
    id: serial(),
    project: ofProject(),
    card: integer().notNull(),
    /** The message that brought it, or null for the ticket. */
    entry: bigint({ mode: "number" }),
    /** Safe as a file's name. */
    name: text().notNull(),
    mime: text().notNull(),
    size: integer().notNull(),
    /** Null if there is a `problem`. */
    data: bytes(),
    problem: text(),
    /** The address that it was fetched from, or an upload's hash. */
    source: text(),
    createdAt: now(),
  },
  (t) => [uniqueIndex().on(t.project, t.card, t.name)],
);
