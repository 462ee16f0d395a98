import { sql } from "drizzle-orm";
import {
  boolean,
  doublePrecision,
  index,
  integer,
  json,
  primaryKey,
  text,
  uniqueIndex,
} from "drizzle-orm/pg-core";
import type { Column } from "../../core/contracts/card.ts";
import type { CardPull } from "../../core/contracts/jobs/card-pull.ts";
import type { Reversal } from "../../core/contracts/jobs/evidence.ts";
import type { Delivery } from "../../core/contracts/releases/production.ts";
import type { Requester } from "../../core/formats/git-identity.ts";
import { now, own, time } from "../columns.ts";
import { ofProject, projects } from "../projects/tables.ts";

export const cards = own.table(
  "cards",
  {
    project: ofProject(),
    id: integer().notNull(),
    title: text().notNull(),
    body: text().notNull(),
    column: text().$type<Column>().notNull(),
    position: doublePrecision().notNull(),
    dependsOn: integer().array().notNull(),
    /** What its ticket names as dependencies in the form `ENG-12`, in upper case. See `linkCards`. */
    dependsOnIssues: text().array().notNull().default([]),
    parent: integer(),
    /** Makes creating a card repeatable. */
    origin: text().unique(),
    reverts: json().$type<Reversal>(),
    /** The person's pull request that it looks after. Such a card has no issue, whatever the tracker. */
    pull: json().$type<CardPull>(),
    jobId: text(),
    /** In To do: the earlier job whose work the next one starts from. */
    startsFrom: text(),
    merged: boolean().notNull().default(false),
    /** Null until it is merged and the worker has compared it with production. */
    delivery: json().$type<Delivery>(),
    /** A login here, or in the tracker where the card is an issue. */
    owner: text(),
    /**
     * The login or address under which the owner may be a person here. It is empty for a stranger on the tracker, who may
     * have taken anybody's login there. Null where the owner is that name already, or has not been looked up yet.
     */
    ownerKnownAs: text(),
    /** Unlike the owner, it never changes. */
    requester: json().$type<Requester>(),
    archivedAt: time(),
    createdAt: now(),
    updatedAt: now(),
  },
  (t) => [
    primaryKey({ columns: [t.project, t.id] }),
    index().on(t.project, t.column, t.position, t.archivedAt),
    index("cards_of_pulls").on(t.project).where(sql`${t.pull} is not null`),
    index("cards_of_a_split").on(t.project, t.parent).where(sql`${t.parent} is not null`),
  ],
);

/** A person has stopped pickup: for one project, or without one for all. */
export const pauses = own.table(
  "pauses",
  {
    project: text().references(() => projects.name, { onDelete: "cascade" }),
    person: text().notNull(),
    note: text(),
    at: now(),
  },
  (t) => [uniqueIndex("one_pause_a_project").on(sql`coalesce(${t.project}, '')`)],
);
