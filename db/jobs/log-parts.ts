import { and, asc, eq, gte, lt, lte, type SQL, sql } from "drizzle-orm";
import type { LogEntry, LogPart } from "../../core/contracts/jobs/log.ts";
import { readTags } from "../../core/formats/log-tags.ts";
import type { Db } from "../connect.ts";
import { logs } from "./tables.ts";

/** A part is the rows that start within one stretch of this length. */
const PART_UNITS = 64 * 1024;

interface Rows {
  jobId: string;
  key?: number;
  from: number;
}

/** Each row with the length of all before it. No text is read, so this is quick for the longest log. */
function placed(db: Db, { jobId, key, from }: Rows, more?: SQL) {
  const start = sql<number>`sum(${logs.units}) over (order by ${logs.id}) - ${logs.units}`.as("start");
  const ofStep = key === undefined ? undefined : eq(logs.key, key);
  return db
    .select({ id: logs.id, key: logs.key, units: logs.units, start })
    .from(logs)
    .where(and(eq(logs.jobId, jobId), gte(logs.id, from), ofStep, more))
    .as("placed");
}

export function listLogParts(db: Db, which: Rows): Promise<LogPart[]> {
  const rows = placed(db, which);
  return db
    .select({
      from: sql`min(${rows.id})`.mapWith(Number),
      to: sql`max(${rows.id})`.mapWith(Number),
      units: sql<number>`sum(${rows.units})::int`,
      lastKey: sql<number>`(array_agg(${rows.key} order by ${rows.id} desc))[1]`,
    })
    .from(rows)
    .groupBy(sql`${rows.start} / ${sql.raw(String(PART_UNITS))}`)
    .orderBy(sql`1`);
}

/** However wide the range, no more than one part is read. */
export async function readLogPart(db: Db, which: Rows, to: number): Promise<LogEntry[]> {
  const rows = placed(db, which, lte(logs.id, to));
  const found = await db
    .select({ key: logs.key, name: logs.name, text: logs.text })
    .from(rows)
    .innerJoin(logs, eq(logs.id, rows.id))
    .where(lt(rows.start, PART_UNITS))
    .orderBy(asc(logs.id));

  const entries: LogEntry[] = [];
  for (const { key, name, text } of found) {
    for (const run of readTags(text)) {
      const last = entries.at(-1);
      const goesOn = last?.key === key && last.kind === run.kind && last.call === run.call;
      if (goesOn && run.kind !== "call") last.text += run.text;
      else entries.push({ key, name, ...run });
    }
  }
  return entries;
}
