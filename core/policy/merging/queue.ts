import type { Forecast, Place } from "../../contracts/jobs/queue.ts";
import { SLOT } from "../../lifecycle/stage.ts";

// One line of jobs, such as those that merge into one branch. Each builds its checks ahead on the forecast of the job
// before it. A wrong forecast only costs time, since a job compares what it checked with what it has at its turn.

interface Member {
  holdsSlot: boolean;
  holdsTurn: string | null;
  wants: string | null;
}

export type InLine<J extends Member> = J & { place: Place };

export interface Arrangement<J> {
  /** Gets the turn now. */
  next: J | null;
  /** These want the turn and do not get it, so they need a slot only for checks ahead. */
  waiting: J[];
  /** Their checks ahead are built on something that will not land. */
  stale: J[];
  /** These can begin their checks ahead: now, or as soon as those before them have a forecast. */
  ready: { job: J; on: Forecast }[];
  readySoon: J[];
  /** Some job may have to run its gates at its turn, and has no slot for that yet. */
  needsSlotAtTurn: boolean;
}

const isKnown = (forecast: Place["gives"]): forecast is Forecast => forecast !== null && forecast !== "soon";

/** `merged` has the ids of jobs that have merged, at least all such that a place assumes. */
export function arrange<J extends Member>(
  line: InLine<J>[],
  merged: ReadonlySet<string>,
): Arrangement<InLine<J>> {
  const rank = ({ holdsTurn, place }: InLine<J>): number => (holdsTurn ? -1 : place.since);
  const found: Arrangement<InLine<J>> = {
    next: null,
    waiting: [],
    stale: [],
    ready: [],
    readySoon: [],
    needsSlotAtTurn: false,
  };
  let before: Place["gives"] = null;
  for (const [index, job] of line.toSorted((a, b) => rank(a) - rank(b)).entries()) {
    const { turn, assumes, gives } = job.place;
    const isIdle = job.wants === turn;
    const isStale: boolean =
      assumes !== null &&
      !job.holdsTurn &&
      (index === 0 ? !merged.has(assumes.job) : !isKnown(before) || before.tree !== assumes.tree);
    if (isStale) found.stale.push(job);
    if (index === 0) {
      if (isIdle) found.next = job;
      before = isStale ? "soon" : gives;
      found.needsSlotAtTurn = before === "soon" && !job.holdsSlot && job.wants !== SLOT;
      continue;
    }
    if (isIdle) found.waiting.push(job);
    if (assumes && !isStale && gives === null) found.needsSlotAtTurn = true;
    if (assumes && !isStale) before = gives;
    else if (before !== null) {
      if (isIdle && isKnown(before)) found.ready.push({ job, on: before });
      else if (isIdle) found.readySoon.push(job);
      before = "soon";
    }
  }
  return found;
}
