import { bigint, doublePrecision, index, integer, json, text, uniqueIndex } from "drizzle-orm/pg-core";
import type {
  Exchange,
  Purpose,
  Reply,
  Requirement,
  SeenCard,
  WishState,
} from "../../core/contracts/exchange.ts";
import type { Redraft } from "../../core/contracts/projects/redraft.ts";
import { estimated, now, own, serial } from "../columns.ts";
import { ofProject } from "../projects/tables.ts";

/** A conversation with the product role, and the requirement that came of it. */
export const wishes = own.table(
  "wishes",
  {
    id: serial(),
    project: ofProject(),
    requester: text().notNull(),
    state: text().$type<WishState>().notNull().default("drafting"),
    /** Null until a person has confirmed one. */
    requirement: json().$type<Requirement>(),
    cards: integer().array().notNull().default([]),
    /** Who last said whether it works. */
    answeredBy: text(),
    createdAt: now(),
  },
  (t) => [index().on(t.project), index().on(t.state)],
);

export const exchanges = own.table(
  "exchanges",
  {
    id: text().primaryKey(),
    project: ofProject(),
    purpose: text().$type<Purpose>().notNull(),
    card: integer(),
    jobId: text(),
    waitId: integer(),
    wish: bigint({ mode: "number" }).references(() => wishes.id, { onDelete: "cascade" }),
    person: text(),
    said: text().notNull().default(""),
    state: text().$type<Exchange["state"]>().notNull().default("open"),
    pass: integer().notNull().default(1),
    launched: integer().notNull().default(0),
    sightings: json().$type<SeenCard[]>().notNull().default([]),
    reply: json().$type<Reply>(),
    redraft: json().$type<Redraft>(),
    problem: text(),
    costUsd: doublePrecision().default(0),
    estimated: estimated(),
    confirmedBy: text(),
    createdAt: now(),
  },
  (t) => [
    uniqueIndex("one_diagnosis_a_wait").on(t.jobId, t.waitId),
    index().on(t.project, t.card),
    index().on(t.wish),
  ],
);
