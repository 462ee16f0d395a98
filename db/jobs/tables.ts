import { sql } from "drizzle-orm";
import { boolean, index, integer, json, primaryKey, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import type { Creation, Fact, HistoryEntry } from "../../core/contracts/jobs/fact.ts";
import type { Job } from "../../core/contracts/jobs/job.ts";
import type { PersonRole } from "../../core/contracts/people.ts";
import { bytes, now, own, serial, time } from "../columns.ts";
import { ofProject } from "../projects/tables.ts";

export const jobs = own.table(
  "jobs",
  {
    id: text().primaryKey(),
    project: ofProject(),
    card: integer().notNull(),
    /** The ticket as pinned. */
    title: text().notNull(),
    body: text().notNull(),
    seq: integer().notNull(),
    state: json().$type<Job>().notNull(),

    // Copied out of the state, for queries.
    version: integer().notNull().default(0),
    ended: boolean().notNull(),
    holdsSlot: boolean().notNull(),
    holdsTurn: text(),
    wants: text(),

    pullWaiting: boolean().notNull(),
    limitedUntil: time(),
    /** Its outcome, or `wait` and the id of its wait, or nothing. */
    news: text().notNull(),

    // Which run drives the job, and when the sweep should look at that again.
    runId: text(),
    parked: boolean().notNull().default(false),
    /** A parked run waits for the event that ends a wait for a person, and not for a wake-up. */
    parkedForPerson: boolean().notNull().default(false),
    signals: integer().notNull().default(0),
    nudges: integer().notNull().default(0),
    dueAt: time(),

    /** What the worker last saw of a running effect. It is no fact, and decides nothing. */
    progress: text(),
    createdAt: now(),
    updatedAt: now(),
  },
  (t) => [
    uniqueIndex("one_live_job_a_card").on(t.project, t.card).where(sql`not ${t.ended}`),
    uniqueIndex("one_holder_a_turn").on(t.project, t.holdsTurn).where(sql`${t.holdsTurn} is not null`),
    index().on(t.project, t.card),
    // What runs often reads these, and must not grow slower with the jobs that have ended or that wait for a person.
    index("jobs_contending")
      .on(t.updatedAt)
      .where(sql`${t.holdsSlot} or ${t.holdsTurn} is not null or ${t.wants} is not null`),

    index("jobs_asleep")
      .on(sql`(${t.state} -> 'activity' -> 'sleep' ->> 'cause')`)
      .where(sql`not ${t.ended}`),
    index("jobs_due").on(t.dueAt).where(sql`${t.dueAt} is not null`),
  ],
);

export const ofJob = () =>
  text()
    .notNull()
    .references(() => jobs.id, { onDelete: "cascade" });

export const facts = own.table(
  "facts",
  {
    jobId: ofJob(),
    seq: integer().notNull(),
    fact: json().$type<Creation | Fact>().notNull(),
    history: json().$type<HistoryEntry>(),
  },
  (t) => [primaryKey({ columns: [t.jobId, t.seq] })],
);

export const answers = own.table(
  "answers",
  {
    id: serial(),
    jobId: ofJob(),
    waitId: integer().notNull(),
    person: text().notNull(),
    /** Exactly the bytes that were signed. */
    payload: text().notNull(),
    signature: text().notNull(),
    state: text().$type<"live" | "spent" | "refused">().notNull().default("live"),
    storedAt: now(),
  },
  (t) => [
    uniqueIndex("one_live_answer_a_wait").on(t.jobId, t.waitId).where(sql`${t.state} = 'live'`),
    index().on(t.jobId),
  ],
);

export const spentSeals = own.table("spent_seals", { nonce: text().primaryKey(), spentAt: now() });

export const logs = own.table(
  "logs",
  {
    id: serial(),
    jobId: ofJob(),
    key: integer().notNull(),
    name: text().notNull(),
    stream: text().notNull(),
    text: text().notNull(),
    /** The length of `text` without its tags, as JavaScript counts it, so that a restarted worker can go on behind it. */
    units: integer().notNull(),
  },
  (t) => [index().on(t.jobId, t.id)],
);

export const artifacts = own.table(
  "artifacts",
  {
    jobId: ofJob(),
    name: text().notNull(),
    data: bytes().notNull(),
    /** A large one goes on in this many rows of `artifact_pieces`, which have this `upload`. */
    pieces: integer().notNull().default(0),
    upload: uuid(),
  },
  (t) => [primaryKey({ columns: [t.jobId, t.name] })],
);

export const artifactPieces = own.table(
  "artifact_pieces",
  {
    jobId: ofJob(),
    name: text().notNull(),
    upload: uuid().notNull(),
    /** Counted from 1. */
    position: integer().notNull(),
    data: bytes().notNull(),
  },
  (t) => [primaryKey({ columns: [t.jobId, t.name, t.upload, t.position] })],
);

/** Files that people look at: a gate's artifacts, and the pictures of a preview's pages. */
export const keptFiles = own.table(
  "kept_files",
  {
    id: serial(),
    jobId: ofJob(),
    /** The effect that made it. */
    key: integer().notNull(),
    path: text().notNull(),
    /** The type of a picture that may be shown inline, read from its bytes. Null for any other file. */
    imageType: text(),
    /** Who may open it. */
    role: text().$type<PersonRole>().notNull(),
    size: integer().notNull(),
    data: bytes().notNull(),
    createdAt: now(),
  },
  (t) => [uniqueIndex("one_kept_file_a_path").on(t.jobId, t.key, t.path), index().on(t.createdAt)],
);
