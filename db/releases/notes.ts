import { and, asc, desc, eq, inArray, sql } from "drizzle-orm";
import type { ReleaseNotes } from "../../core/contracts/releases/notes.ts";
import { proposedNotes, type ShippedChange } from "../../core/policy/releases/notes.ts";
import type { Db } from "../connect.ts";
import { facts, jobs } from "../jobs/tables.ts";

type MergedChange = Pick<ShippedChange, "card" | "title" | "commit" | "report"> & { job: string };

/** The merged jobs of these cards, archived or not. A title is the one that its job pinned. */
export const mergedChanges = (db: Db, project: string, cards: number[]): Promise<MergedChange[]> =>
  db
    .select({
      job: jobs.id,
      card: jobs.card,
      title: jobs.title,
      commit: sql<string>`${jobs.state} ->> 'head'`,
      report: sql<ShippedChange["report"]>`${jobs.state} -> 'change' -> 'report'`,
    })
    .from(jobs)
    .where(
      and(eq(jobs.project, project), inArray(jobs.card, cards), sql`(${jobs.state} ->> 'merged')::boolean`),
    )
    .orderBy(asc(jobs.createdAt));

/** The notes that a job's release was last asked for with. */
export async function readNotes(db: Db, jobId: string): Promise<ReleaseNotes | null> {
  const isProposal = sql`(${facts.fact} ->> 'type' = 'reproposed' or ${facts.fact} -> 'result' ->> 'end' = 'proposed')`;
  return proposedNotes(
    await db
      .select({ fact: facts.fact })
      .from(facts)
      .where(and(eq(facts.jobId, jobId), isProposal))
      .orderBy(desc(facts.seq))
      .limit(1),
  );
}
