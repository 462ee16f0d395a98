import { and, asc, desc, eq, gt, sql, sum } from "drizzle-orm";
import type { Job } from "../../core/contracts/jobs/job.ts";
import type { LogChunk } from "../../core/contracts/views.ts";
import { untagged } from "../../core/formats/log-tags.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { artifactPieces, artifacts, jobs, logs } from "./tables.ts";

/** Rows are no longer than this, so that a page of them is bounded too. */
export const LOG_ROW_UNITS = 64 * 1024;
const PAGE_ROWS = 32;

export async function appendLog(
  db: Db,
  job: Job,
  effect: { key: number; name: string },
  pieces: { stream: string; text: string }[],
): Promise<void> {
  if (pieces.length === 0) return;
  await db
    .insert(logs)
    .values(
      pieces.map((piece) => ({ jobId: job.id, ...effect, ...piece, units: untagged(piece.text).length })),
    );
  await announce(db, { topic: "log", project: job.project, card: job.card });
}

/** How much of each stream of an effect is stored. */
export async function storedUnits(db: Db, jobId: string, key: number): Promise<Map<string, number>> {
  const rows = await db
    .select({ stream: logs.stream, units: sum(logs.units).mapWith(Number) })
    .from(logs)
    .where(and(eq(logs.jobId, jobId), eq(logs.key, key)))
    .groupBy(logs.stream);
  return new Map(rows.map(({ stream, units }) => [stream, units]));
}

export async function clearLog(db: Db, jobId: string, key: number): Promise<void> {
  await db.delete(logs).where(and(eq(logs.jobId, jobId), eq(logs.key, key)));
}

export async function readLog(
  db: Db,
  jobId: string,
  after: number,
  key?: number,
): Promise<{ chunks: LogChunk[]; more: boolean }> {
  const rows = await db
    .select({ id: logs.id, key: logs.key, name: logs.name, text: logs.text })
    .from(logs)
    .where(and(eq(logs.jobId, jobId), gt(logs.id, after), key === undefined ? undefined : eq(logs.key, key)))
    .orderBy(asc(logs.id))
    .limit(PAGE_ROWS + 1);
  const chunks = rows.slice(0, PAGE_ROWS).map((row) => ({ ...row, text: untagged(row.text) }));
  return { chunks, more: rows.length > PAGE_ROWS };
}

export async function logTail(db: Db, jobId: string, key: number, units: number): Promise<string> {
  const rows = await db
    .select({ text: logs.text })
    .from(logs)
    .where(and(eq(logs.jobId, jobId), eq(logs.key, key)))
    .orderBy(desc(logs.id))
    .limit(PAGE_ROWS * 4);
  return rows.reduceRight((all, { text }) => all + untagged(text), "").slice(-units);
}

const REMOVED = "removed";
const JOBS_AT_ONCE = 100;

/** Leaves one line of each log of the jobs that ended that long ago, and none of their prompts. */
export async function removeOldLogs(db: Db, days: number): Promise<void> {
  const line = `[This log was removed ${days} ${days === 1 ? "day" : "days"} after its job had ended.]\n`;
  const batch = sql`
    with old as (
      select id from ${jobs} where ended and updated_at < now() - make_interval(days => ${days})
        and exists (select from ${logs} where job_id = ${jobs.id} and stream <> ${REMOVED}) limit ${JOBS_AT_ONCE}),
    prompts as (delete from ${artifacts} where job_id in (select id from old) and name like 'prompt:%'),
    pieces as (delete from ${artifactPieces} where job_id in (select id from old) and name like 'prompt:%'),
    gone as (delete from ${logs} where job_id in (select id from old) returning job_id, key, name)
    insert into ${logs} (job_id, key, name, stream, text, units)
    select distinct job_id, key, name, ${REMOVED}, ${line}, ${line.length}::int from gone order by job_id, key returning 1`;
  while ((await db.execute(batch)).length > 0);
}
