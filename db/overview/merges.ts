import { sql } from "drizzle-orm";
import type { Merge } from "../../core/policy/board/insights.ts";
import { cards } from "../board/tables.ts";
import type { Db } from "../connect.ts";
import { answers, facts, jobs } from "../jobs/tables.ts";

/** The merges from `since` on, out of the journals. */
export async function mergesSince(db: Db, since: number, project?: string): Promise<Merge[]> {
  // Parsing is what costs, so each document is parsed once, and a fact only if its text may tell of a landing.
  const rows = await db.execute<{ merge: Merge }>(sql`
    select json_build_object(
      'startedAt', tries.first, 'mergedAt', landed.at, 'jobs', tries.count,
      'answers', array(
        select payload::json ->> 'option' from ${answers}
        where job_id = job.id and state = 'spent' and extract(epoch from stored_at) * 1000 <= landed.at),
      'adjusted', told."adjustedBy" is not null,
      'pushedTo', exists (
        select from ${facts} where job_id = job.id and seq <= landed.seq and fact::text like '%"byPerson":true%'),
      'delivery', (select delivery ->> 'state' from ${cards} where project = job.project and id = job.card and job_id = job.id),
      'waived', told.approval -> 'despite' is not null,
      'byFactory', landed.kind = 'merge' or told.enqueued is not null) as merge
    from ${jobs} job
    cross join lateral (
      select seq, (fact ->> 'at')::bigint as at, fact ->> 'kind' as kind from ${facts}
      where job_id = job.id and case when fact::text like '%"landing":%' then fact -> 'result' -> 'landing' is not null end
      order by seq limit 1) landed
    cross join lateral (
      select count(*), extract(epoch from min(created_at)) * 1000 as first from ${jobs}
      where project = job.project and card = job.card and created_at <= job.created_at) tries
    cross join json_to_record(job.state -> 'pull') told("adjustedBy" text, approval json, enqueued json)
    where job.updated_at >= ${new Date(since).toISOString()} and landed.at >= ${since}
      ${project === undefined ? sql`` : sql`and job.project = ${project}`}`);
  return rows.map(({ merge }) => merge);
}
