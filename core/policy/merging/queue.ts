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

/** Whether the checks ahead of a job behind the first are built on something else than what comes before it. */
const isOutdated = ({ assumes }: Place, before: Place["gives"]): boolean =>
  assumes !== null && !(isKnown(before) && before.tree === assumes.tree);

/** `merged` has the ids of jobs that have merged, at least all such that a place assumes. */
export function arrange<J extends Member>(
  line: InLine<J>[],
  merged: ReadonlySet<string>,
): Arrangement<InLine<J>> {
  const rank = ({ holdsTurn, place }: InLine<J>): number => (holdsTurn ? -1 : place.since);
  const isIdle = ({ wants, place }: InLine<J>): boolean => wants === place.turn;
  const [first, ...behind] = line.toSorted((a, b) => rank(a) - rank(b));
  const found: Arrangement<InLine<J>> = {
    next: first && isIdle(first) ? first : null,
    waiting: behind.filter(isIdle),
    stale: [],
    ready: [],
    readySoon: [],
    needsSlotAtTurn: false,
  };
  if (!first) return found;

  const { assumes, gives } = first.place;
  const isLetDown = assumes !== null && !first.holdsTurn && !merged.has(assumes.job);
  if (isLetDown) found.stale.push(first);
  let before: Place["gives"] = isLetDown ? "soon" : gives;
  found.needsSlotAtTurn = before === "soon" && !first.holdsSlot && first.wants !== SLOT;

  for (const job of behind) {
    const isStale = isOutdated(job.place, before);
    if (isStale) found.stale.push(job);
    if (job.place.assumes && !isStale) {
      before = job.place.gives;
      // Its checks ahead came to nothing.
      if (before === null) found.needsSlotAtTurn = true;
    } else if (before !== null) {
      if (isIdle(job) && isKnown(before)) found.ready.push({ job, on: before });
      else if (isIdle(job)) found.readySoon.push(job);
      before = "soon";
    }
  }
  return found;
}
