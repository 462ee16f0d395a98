import { and, asc, desc, eq, inArray, not, sql } from "drizzle-orm";
import type { ResultOf } from "../../core/contracts/jobs/effect.ts";
import type { Job } from "../../core/contracts/jobs/job.ts";
import type { Answer, OptionKey } from "../../core/contracts/jobs/wait.ts";
import type { Db } from "../connect.ts";
import { answers, facts, jobs } from "../jobs/tables.ts";

export interface Approval {
  card: number;
  title: string;
  answer: Answer;
  at: Date;
  /** What came of the try to tag it, if there was one. */
  result: ResultOf<"tag"> | null;
  /** Its job has ended. */
  ended: boolean;
}

/** The latest answers with one of these options that a project's jobs have taken up. */
export function latestApprovals(
  db: Db,
  project: string,
  options: OptionKey[],
  limit: number,
): Promise<Approval[]> {
  const answer = sql<Answer>`${answers.payload}::json`;
  // A job asks again before it tries another tag, so the first try after the wait is this answer's.
  const result = sql<ResultOf<"tag"> | null>`case when ${answer} ->> 'option' in ('approve', 'rollback') then (
    select ${facts.fact} -> 'result' from ${facts}
    where ${facts.jobId} = ${answers.jobId} and ${facts.seq} > ${answers.waitId} and ${facts.fact} ->> 'kind' = 'tag'
    order by ${facts.seq} limit 1) end`;
  return db
    .select({ card: jobs.card, title: jobs.title, answer, at: answers.storedAt, result, ended: jobs.ended })
    .from(answers)
    .innerJoin(jobs, eq(jobs.id, answers.jobId))
    .where(
      and(
        eq(jobs.project, project),
        eq(answers.state, "spent"),
        inArray(sql`${answer} ->> 'option'`, options),
      ),
    )
    .orderBy(desc(answers.id))
    .limit(limit);
}

/** A project's jobs between their merge and their end, oldest first. */
export function deliveringJobs(db: Db, project: string): Promise<{ title: string; job: Job }[]> {
  return db
    .select({ title: jobs.title, job: jobs.state })
    .from(jobs)
    .where(and(eq(jobs.project, project), not(jobs.ended), sql`(${jobs.state} ->> 'merged')::boolean`))
    .orderBy(asc(jobs.createdAt));
}
