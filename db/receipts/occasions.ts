import { and, asc, eq, sql } from "drizzle-orm";
import type { Release } from "../../core/contracts/jobs/evidence.ts";
import type { TagOccasion } from "../../core/receipts/occasion.ts";
import type { StoredJob } from "../../core/receipts/passes.ts";
import type { Db } from "../connect.ts";
import { answers, facts, jobs } from "../jobs/tables.ts";
import { passes } from "../passes/tables.ts";
import { rollbacks } from "../releases/tables.ts";

// The merges and releases that have a receipt. They are found in the journals, so those of earlier versions are too.

export interface MadeTag extends Release {
  occasion: TagOccasion;
  /** Null for a project's rollback. */
  card: number | null;
  rollback: boolean;
  /** Epoch milliseconds. */
  at: number;
}

/** The tags that the factory has made for a project, or that one of its jobs has, newest first. */
export function madeTags(db: Db, project: string, job?: string): Promise<MadeTag[]> {
  // Only an answer leads to a tag, so most facts need not be read.
  return db.execute<MadeTag & Record<string, unknown>>(sql`
    select json_build_object('job', job.id, 'seq', made.seq) as occasion, job.card,
      fact -> 'result' -> 'release' ->> 'tag' as tag, fact -> 'result' -> 'release' ->> 'commit' as commit,
      fact -> 'result' -> 'release' ->> 'commit' <> job.state ->> 'head' as rollback, (fact ->> 'at')::float8 as at
    from ${jobs} job
    join lateral (select min(wait_id) as seq from ${answers}
      where job_id = job.id and payload::json ->> 'option' in ('approve', 'rollback')) asked on true
    join ${facts} made on made.job_id = job.id and made.seq > asked.seq
    where job.project = ${project} and ${job === undefined ? sql`true` : sql`job.id = ${job}`}
      and case when fact::text like '%"tagged"%' then fact -> 'result' ->> 'end' = 'tagged' end
    union all
    select json_build_object('rollback', id), null, result ->> 'tag', payload::json -> 'to' ->> 'commit', true,
      (result ->> 'at')::float8
    from ${rollbacks} where project = ${project} and result ->> 'tag' is not null and ${job === undefined}
    order by at desc`);
}

/** A project's merged jobs, oldest first, each with the commit that it landed as. */
export const mergedJobs = (db: Db, project: string): Promise<{ job: string; commit: string }[]> =>
  db
    .select({ job: jobs.id, commit: sql<string>`${jobs.state} ->> 'head'` })
    .from(jobs)
    .where(and(eq(jobs.project, project), sql`(${jobs.state} ->> 'merged')::boolean`))
    .orderBy(asc(jobs.createdAt));

export const passRows = (db: Db, job: string): Promise<StoredJob["passes"]> =>
  db
    .select({ key: passes.key, plan: passes.plan, usage: passes.usage })
    .from(passes)
    .where(eq(passes.owner, job));
