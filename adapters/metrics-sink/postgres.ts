import { metricTotals, recordMetric } from "../../db/passes/metrics.ts";
import type { Providers } from "../registry.ts";

export const postgresMetricsSink: Providers["metrics_sink"] = ({ db }) => ({
  record: (metric) => recordMetric(db, metric),
  totals: (query) => metricTotals(db, query),
});
