import { metricTotals, recordMetric } from "../../db/metrics.ts";
import type { Providers } from "../registry.ts";

export const postgresMetricsSink: Providers["metrics_sink"] = ({ db }) => ({
  record: (metric) => recordMetric(db, metric),
  totals: (query) => metricTotals(db, query),
});
