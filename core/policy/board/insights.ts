import type { Delivery } from "../../contracts/releases/production.ts";
import { dayOf } from "../spending/allowance.ts";

/** What people had to do with a merge: nothing, only approve it, or help it along. */
export const involvements = ["automatic", "approved", "helped"] as const;
export type Involvement = (typeof involvements)[number];

export interface Merge {
  /** When the card's first job was picked up. */
  startedAt: number;
  mergedAt: number;
  /** The number of jobs that the card has had, up to this one. */
  jobs: number;
  /** The options that people chose before the merge. */
  answers: string[];
  /** Somebody asked for changes, in the panel or on the forge. */
  adjusted: boolean;
  /** Somebody pushed to the job's branch. */
  pushedTo: boolean;
  /** Somebody waived red or missing checks. */
  waived: boolean;
  /** True if the factory made the merge, and false if somebody merged by hand. */
  byFactory: boolean;
  /** Where its change is now. Null if the card has been started again since. */
  delivery: Delivery["state"] | null;
}

export function involvementOf({ jobs, answers, adjusted, pushedTo, waived, byFactory }: Merge): Involvement {
  if (jobs > 1 || adjusted || pushedTo || waived || answers.some((option) => option !== "merge"))
    return "helped";
  return answers.length > 0 || !byFactory ? "approved" : "automatic";
}

export interface Flow extends Record<Involvement, number> {
  merged: number;
  delivered: number;
  rolledBack: number;
  reverted: number;
  unaidedShare: number | null;
  leadMedianSeconds: number | null;
  leadP90Seconds: number | null;
}

/** Uses the nearest rank, so that the result is always a time that some card really took. */
const percentile = (sorted: number[], share: number): number | null =>
  sorted[Math.ceil(sorted.length * share) - 1] ?? null;

function median(sorted: number[]): number | null {
  const [low, high] = [sorted[Math.ceil(sorted.length / 2) - 1], sorted[Math.floor(sorted.length / 2)]];
  return low === undefined || high === undefined ? null : (low + high) / 2;
}

export function flowOf(merges: Merge[]): Flow {
  const counts = { automatic: 0, approved: 0, helped: 0 };
  for (const merge of merges) counts[involvementOf(merge)]++;
  const leads = merges.map(({ startedAt, mergedAt }) => (mergedAt - startedAt) / 1000).sort((a, b) => a - b);
  const now = (state: Delivery["state"]): number =>
    merges.filter(({ delivery }) => delivery === state).length;
  return {
    ...counts,
    merged: merges.length,
    delivered: now("delivered"),
    rolledBack: now("rolled_back"),
    reverted: now("reverted"),
    unaidedShare: merges.length > 0 ? (counts.automatic + counts.approved) / merges.length : null,
    leadMedianSeconds: median(leads),
    leadP90Seconds: percentile(leads, 0.9),
  };
}

/** One entry for each of `days`, also for those without a merge. */
export function flowByDay(merges: Merge[], days: string[]): (Flow & { day: string })[] {
  const byDay = new Map(days.map((day): [string, Merge[]] => [day, []]));
  for (const merge of merges) byDay.get(dayOf(merge.mergedAt))?.push(merge);
  return [...byDay].map(([day, ofDay]) => ({ day, ...flowOf(ofDay) }));
}
