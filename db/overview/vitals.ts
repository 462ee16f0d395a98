import { count, eq, min, not, sql } from "drizzle-orm";
import { cards } from "../board/tables.ts";
import type { Db } from "../connect.ts";
import { jobs } from "../jobs/tables.ts";
import { work } from "../work/tables.ts";

export const jobStates = ["working", "queued", "asleep", "person"] as const;

/** How late the sweep may be before a job counts as overdue. */
const LATE = sql`interval '1 minute'`;

export async function readVitals(db: Db) {
  const state = sql<(typeof jobStates)[number]>`case
    when ${jobs.news} like 'wait %' then 'person'
    when ${jobs.wants} is not null then 'queued'
    when ${jobs.state} -> 'activity' -> 'sleep' ->> 'cause' is not null then 'asleep'
    else 'working' end`;
  const cause = sql<
    string | null
  >`coalesce(${jobs.state} -> 'activity' -> 'wait' ->> 'cause', ${jobs.state} -> 'activity' -> 'sleep' ->> 'cause')`;
  const { project } = jobs;
  const [live, ended, board, [undelivered]] = await Promise.all([
    db
      .select({
        project,
        state,
        cause,
        jobs: count(),
        slots: count(sql`case when ${jobs.holdsSlot} then 1 end`),
        overdue: count(
          sql`case when ${jobs.dueAt} < now() - ${LATE} or ${jobs.nudges} > 2 and ${jobs.runId} is null then 1 end`,
        ),
        since: min(jobs.updatedAt),
      })
      .from(jobs)
      .where(not(jobs.ended))
      .groupBy(sql`1, 2, 3`),
    db
      .select({ project, outcome: jobs.news, jobs: count() })
      .from(jobs)
      .where(sql`${jobs.ended}`)
      .groupBy(project, jobs.news),
    db
      .select({ project: cards.project, column: cards.column, cards: count() })
      .from(cards)
      .where(sql`${cards.archivedAt} is null`)
      .groupBy(cards.project, cards.column),
    db.select({ messages: count() }).from(work).where(eq(work.kind, "message")),
  ]);
  return {
    live: live.map(({ since, ...rest }) => ({ ...rest, oldestSeconds: (Date.now() - Number(since)) / 1000 })),
    ended,
    board,
    undelivered: undelivered?.messages ?? 0,
  };
}
