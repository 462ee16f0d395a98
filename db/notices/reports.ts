import { and, desc, eq, inArray } from "drizzle-orm";
import { RED_PRODUCTION } from "../../core/contracts/releases/production.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { asStored } from "../storable.ts";
import { post } from "./recipients.ts";
import { reports } from "./tables.ts";

export type StoredReport = typeof reports.$inferSelect;
export type NewReport = Omit<typeof reports.$inferInsert, "id" | "at">;

/** Shows it in the panel and tells the notifiers. Under a key that stands, only the panel's text changes. */
export function fileReport(db: Db, publicUrl: string, given: NewReport): Promise<void> {
  const report = asStored(given);
  const { project, key, title, message, path } = report;
  return db.transaction(async (tx) => {
    const [added] = await tx
      .insert(reports)
      .values(report)
      .onConflictDoNothing()
      .returning({ id: reports.id, at: reports.at });
    if (added)
      await post(tx, {
        report: {
          id: added.id,
          at: added.at.getTime(),
          project,
          title,
          message,
          url: publicUrl + path,
          urgent: key === RED_PRODUCTION,
        },
      });
    else
      await tx
        .update(reports)
        .set({ title, message })
        .where(and(eq(reports.project, project), eq(reports.key, key)));
    await announce(tx, { topic: "inbox" });
  });
}

/** Open pages hear of it only if one stood, so it may be called in every round. */
export async function dropReports(db: Db, project: string, keys: string[]): Promise<void> {
  const { length } = await db
    .delete(reports)
    .where(and(eq(reports.project, project), inArray(reports.key, keys)))
    .returning({ id: reports.id });
  if (length > 0) await announce(db, { topic: "inbox" });
}

export async function readReports(db: Db): Promise<(StoredReport & { urgent: boolean })[]> {
  const rows = await db.select().from(reports).orderBy(desc(reports.id));
  return rows.map((report) => ({ ...report, urgent: report.key === RED_PRODUCTION }));
}

/** Null once it no longer stands. */
export async function findReport(db: Db, id: number): Promise<StoredReport | null> {
  return (await db.select().from(reports).where(eq(reports.id, id)))[0] ?? null;
}

export async function reportStands(db: Db, project: string, key: string): Promise<boolean> {
  return (await db.$count(reports, and(eq(reports.project, project), eq(reports.key, key)))) > 0;
}
