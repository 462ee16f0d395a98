import type { Tokens } from "./harness.ts";

export interface PassMetric {
  /** For a pass of the tech-lead or the product role, the id of its exchange. */
  jobId: string;
  key: number;
  project: string;
  /** 0 for a role's pass that is about no card. */
  card: number;
  role: string;
  harness: string;
  /** Epoch milliseconds. The pass belongs to the UTC day of its end. */
  startedAt: number;
  endedAt: number;
  /** One or more, and first the one that the pass's time is put down to. Null is unknown. `estimated`: it has no price. */
  models: { model: string | null; tokens: Tokens | null; costUsd: number | null; estimated?: boolean }[];
}

export const metricGroups = ["day", "project", "card", "role", "harness", "model"] as const;
export type MetricGroup = (typeof metricGroups)[number];

export interface MetricQuery {
  by: MetricGroup[];
  project?: string;
  /** UTC days as YYYY-MM-DD, both included. */
  from?: string;
  to?: string;
}

export interface MetricTotal {
  group: Partial<Record<MetricGroup, string | null>>;
  passes: number;
  tokens: Tokens;
  /** Null if any part of it is unknown. `knownCostUsd` adds up the others. */
  costUsd: number | null;
  knownCostUsd: number;
  /** True if any part of it was recorded as `estimated`. */
  estimated?: boolean;
  seconds: number;
}

export interface MetricsSink {
  /** The same job and key again replace what was recorded. */
  record(metric: PassMetric): Promise<void>;
  /** In the order of their groups. */
  totals(query: MetricQuery): Promise<MetricTotal[]>;
}
