import { boolean, index, json, primaryKey, text } from "drizzle-orm/pg-core";
import type { Production, RollbackResult } from "../../core/contracts/releases/production.ts";
import { now, own, serial } from "../columns.ts";
import { ofProject } from "../projects/tables.ts";

export const deployments = own.table(
  "deployments",
  {
    id: serial(),
    project: ofProject(),
    environment: text().notNull(),
    commit: text().notNull(),
    status: text().$type<"success" | "failure" | "pending">().notNull(),
    at: now(),
  },
  (t) => [index().on(t.project, t.environment, t.id)],
);

/** Released commits that production was last seen not to reach. A rollback passes over them. */
export const badReleases = own.table(
  "bad_releases",
  { project: ofProject(), commit: text().notNull() },
  (t) => [primaryKey({ columns: [t.project, t.commit] })],
);

/** What the worker last saw of each project's production. */
export const productions = own.table("productions", {
  project: ofProject().primaryKey(),
  state: json().$type<Production>().notNull(),
});

/** Rollbacks that were asked of a project, and not of one job. */
export const rollbacks = own.table(
  "rollbacks",
  {
    id: serial(),
    project: ofProject(),
    /** Exactly the bytes that were signed. */
    payload: text().notNull(),
    signature: text().notNull(),
    /** Its seal has been spent. */
    spent: boolean().notNull().default(false),
    result: json().$type<RollbackResult>(),
    storedAt: now(),
  },
  (t) => [index().on(t.project, t.id)],
);
