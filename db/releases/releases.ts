import { sql } from "drizzle-orm";
import type { Db } from "../connect.ts";
import { facts, jobs } from "../jobs/tables.ts";
import { rollbacks } from "./tables.ts";

export type MadeRelease = {
  project: string;
  tag: string;
  /** The card whose wait was answered. Null for a rollback of the project's own. */
  card: number | null;
  rollback: boolean;
  /** Epoch milliseconds. */
  at: number;
};

/** The tags that the factory has made from `since` on, in any project, newest first. */
export function releasesSince(db: Db, since: number): Promise<MadeRelease[]> {
  return db.execute<MadeRelease>(sql`
    select job.project, fact -> 'result' -> 'release' ->> 'tag' as tag, job.card,
      fact -> 'result' -> 'release' ->> 'commit' <> job.state ->> 'head' as rollback, (fact ->> 'at')::float8 as at
    from ${jobs} job join ${facts} on job_id = job.id
    where job.updated_at >= ${new Date(since).toISOString()} and case when fact::text like '%"tagged"%'
      then fact -> 'result' ->> 'end' = 'tagged' and (fact ->> 'at')::float8 >= ${since} end
    union all
    select project, result ->> 'tag', null, true, (result ->> 'at')::float8 from ${rollbacks}
    where result ->> 'tag' is not null and (result ->> 'at')::float8 >= ${since}
    order by at desc`);
}
