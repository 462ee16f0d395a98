import { primaryKey, text } from "drizzle-orm/pg-core";
import { now, own } from "../columns.ts";
import { ofProject } from "../projects/tables.ts";

/** The prepared bases on which `setup` and the gates have passed, before any change. */
export const proofs = own.table("proofs", { project: ofProject(), key: text().notNull(), at: now() }, (t) => [
  primaryKey({ columns: [t.project, t.key] }),
]);

/** Which of several sandboxes each box is on. */
export const placements = own.table("placements", { box: text().primaryKey(), sandbox: text().notNull() });
