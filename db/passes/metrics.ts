import { and, eq, gte, lte, type SQLWrapper, sql } from "drizzle-orm";
import { dayOf } from "../../core/policy/spending/allowance.ts";
import type { MetricQuery, MetricTotal, PassMetric } from "../../core/ports/metrics-sink.ts";
import type { Db } from "../connect.ts";
import { passMetrics as metrics } from "./tables.ts";

export function recordMetric(db: Db, { models, startedAt, endedAt, ...pass }: PassMetric): Promise<void> {
  const rows = models.map(({ model, tokens, costUsd, estimated }, part) => ({
    ...pass,
    ...tokens,
    part,
    model,
    costUsd,
    estimated,
    day: dayOf(endedAt),
    seconds: part === 0 ? (endedAt - startedAt) / 1000 : 0,
  }));
  return db.transaction(async (tx) => {
    await tx.delete(metrics).where(and(eq(metrics.jobId, pass.jobId), eq(metrics.key, pass.key)));
    await tx.insert(metrics).values(rows);
  });
}

const total = (column: SQLWrapper) => sql`coalesce(sum(${column}), 0)`.mapWith(Number);

export async function metricTotals(db: Db, { by, project, from, to }: MetricQuery): Promise<MetricTotal[]> {
  const columns = by.map((name) => metrics[name]);
  const rows = await db
    .select({
      values: sql<(string | null)[]>`to_json(array[${sql.join(
        columns.map((column) => sql`${column}::text`),
        sql`, `,
      )}]::text[])`,
      passes: sql`count(distinct (${metrics.jobId}, ${metrics.key}))`.mapWith(Number),
      input: total(metrics.input),
      cacheRead: total(metrics.cacheRead),
      cacheWrite: total(metrics.cacheWrite),
      output: total(metrics.output),
      knownCostUsd: total(metrics.costUsd),
      complete: sql<boolean>`count(*) = count(${metrics.costUsd})`,
      estimated: sql<boolean>`bool_or(${metrics.estimated})`,
      seconds: total(metrics.seconds),
    })
    .from(metrics)
    .where(
      and(
        project === undefined ? undefined : eq(metrics.project, project),
        from === undefined ? undefined : gte(metrics.day, from),
        to === undefined ? undefined : lte(metrics.day, to),
      ),
    )
    .groupBy(...columns)
    .orderBy(...columns);
  return rows.map(({ values, passes, knownCostUsd, complete, estimated, seconds, ...tokens }) => ({
    group: Object.fromEntries(by.map((name, index) => [name, values[index] ?? null])),
    passes,
    tokens,
    costUsd: complete ? knownCostUsd : null,
    knownCostUsd,
    estimated,
    seconds,
  }));
}
