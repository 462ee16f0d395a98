import { and, asc, desc, eq } from "drizzle-orm";
import type { Notice } from "../core/ports/channel.ts";
import { announce } from "./changes.ts";
import type { Db } from "./connect.ts";
import { notices } from "./schema.ts";

type Kind = (typeof notices.$inferSelect)["kind"];

export async function postNotice(db: Db, kind: Kind, notice: Notice): Promise<void> {
  const { jobId, project, card, title, message } = notice;
  const set = { title, message, at: new Date(notice.at) };
  await db
    .insert(notices)
    .values({ jobId, kind, project, card, ...set })
    .onConflictDoUpdate({ target: [notices.jobId, notices.kind], set });
  await announce(db, { topic: "inbox" });
}

export async function dropNotice(db: Db, kind: Kind, jobId: string): Promise<void> {
  await db.delete(notices).where(and(eq(notices.jobId, jobId), eq(notices.kind, kind)));
  await announce(db, { topic: "inbox" });
}

/** Every open wait, oldest first, and the latest endings. */
export async function readNotices(
  db: Db,
): Promise<Record<"waits" | "endings", (typeof notices.$inferSelect)[]>> {
  const of = (kind: Kind) => db.select().from(notices).where(eq(notices.kind, kind));
  const [waits, endings] = await Promise.all([
    of("wait").orderBy(asc(notices.at)),
    of("ended").orderBy(desc(notices.at)).limit(20),
  ]);
  return { waits, endings };
}
