import { type Grant, knownCost, type Reading } from "../../contracts/spending/gateway.ts";
import { estimateNote, marked } from "../../formats/spend.ts";

const DAY_MS = 24 * 60 * 60_000;
/** A pass is given this much ahead, so that its requests need not wait for the worker, or for its restart. */
const AHEAD_USD = 20;
/** But no more than this part of what the day has left, which other passes need too. */
const AHEAD_SHARE = 1 / 4;

export const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);
export const nextDay = (time: number): number => (Math.floor(time / DAY_MS) + 1) * DAY_MS;

/** The last `count` days, ending with that of `time`. */
export const daysUpTo = (time: number, count: number): string[] =>
  Array.from({ length: count }, (_, index) => dayOf(time - (count - 1 - index) * DAY_MS));

export interface Day {
  capUsd: number | null;
  spentUsd: number;
  /** Some of it is for a model without a price. */
  estimated: boolean;
}

export const dailyCapReached = ({ capUsd, spentUsd, estimated }: Day): string | null =>
  capUsd !== null && spentUsd >= capUsd
    ? `The daily cap of $${capUsd.toFixed(2)} is reached: ${marked(`$${spentUsd.toFixed(2)}`, estimated)} was spent today (UTC). To raise it: beeverforge spending cap USD${estimated ? `\n${estimateNote}` : ""}`
    : null;

export interface Allowance extends Pick<Grant, "limitUsd" | "allowanceUsd"> {
  /** What the pass may yet spend under the grant in force or under this one, whichever is more. */
  reservedUsd: number;
}

/**
 * What a pass may spend next. A request starts only while the caps would not be reached even if every request
 * under way cost its most, and all that others have reserved were spent. So at most one request passes a cap.
 * `day` includes this reading.
 */
export function allowanceFor(
  reading: Reading,
  jobLeftUsd: number | null,
  day: Day,
  othersUsd: number,
): Allowance {
  const spent = knownCost(reading.usage);
  const committed = spent + reading.heldUsd;
  const inForce = Math.max(committed, reading.granted?.allowanceUsd ?? 0);
  if (day.capUsd === null) return { limitUsd: jobLeftUsd, allowanceUsd: null, reservedUsd: inForce - spent };

  const free = Math.max(0, day.capUsd - day.spentUsd - othersUsd);
  const limitUsd = Math.min(spent + free, jobLeftUsd ?? Number.POSITIVE_INFINITY);
  const ahead = Math.min(limitUsd, spent + Math.min(AHEAD_USD, free * AHEAD_SHARE));
  const wanted = reading.wantedUsd !== null && committed < limitUsd ? committed + reading.wantedUsd : 0;
  const allowanceUsd = Math.max(ahead, wanted);
  return { limitUsd, allowanceUsd, reservedUsd: Math.max(allowanceUsd, inForce) - spent };
}
