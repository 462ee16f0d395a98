import { boolean, index, integer, text } from "drizzle-orm/pg-core";
import type { PreviewState } from "../../core/contracts/previews.ts";
import { now, own, time } from "../columns.ts";
import { ofJob } from "../jobs/tables.ts";
import { browserSessions, tokens } from "../people/tables.ts";

/** A job has a row from the first time that its preview is opened until the job ends. */
export const previews = own.table("previews", {
  /** The first label of its host name. It is random, so that other sites cannot guess the address. */
  id: text().primaryKey(),
  jobId: ofJob().unique(),
  state: text().$type<PreviewState>().notNull(),
  commit: text().notNull(),
  /** Rises with each start, and names its box. */
  round: integer().notNull(),
  /** Where its server listens in the box, once it answers. */
  port: integer(),
  /** Why it has stopped or failed. */
  reason: text(),
  log: text().notNull().default(""),
  openedBy: text().notNull(),
  usedAt: now(),
});

/** A link into a preview, and then the cookie that it was exchanged for. It ends with its session or its API token. */
export const previewVisits = own.table(
  "preview_visits",
  {
    hash: text().primaryKey(),
    previewId: text()
      .notNull()
      .references(() => previews.id, { onDelete: "cascade" }),
    sessionId: text().references(() => browserSessions.id, { onDelete: "cascade" }),
    tokenHash: text().references(() => tokens.hash, { onDelete: "cascade" }),
    entered: boolean().notNull().default(false),
    expiresAt: time().notNull(),
  },
  (t) => [index().on(t.previewId)],
);
