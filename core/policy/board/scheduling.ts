import type { Happening } from "../../contracts/jobs/fact.ts";
import type { Place } from "../../contracts/jobs/queue.ts";
import { SLOT } from "../../lifecycle/stage.ts";
import { arrange, type InLine } from "../merging/queue.ts";

/** A job that holds or wants a slot or a turn. */
export interface Contender {
  id: string;
  project: string;
  holdsSlot: boolean;
  holdsTurn: string | null;
  wants: string | null;
  place: Place | null;
}

/** A fact for a job. It stands only if the job still wants what it did when it was listed. */
export interface Allotment {
  to: Contender;
  fact: Extract<Happening, { type: "granted" | "queued" | "forecast" | "forecast_withdrawn" }>;
}

function linesOf(contenders: Contender[]): InLine<Contender>[][] {
  const lines = new Map<string, InLine<Contender>[]>();
  for (const job of contenders) {
    if (!job.place) continue;
    const name = `${job.project} ${job.place.turn}`;
    lines.set(name, [...(lines.get(name) ?? []), { ...job, place: job.place }]);
  }
  return [...lines.values()];
}

/**
 * Hands out turns, and then slots: to jobs that have a turn, to those that have waited longest, and for checks ahead.
 * `free` slots are left for new cards. `merged` has those of the jobs that a place assumes which have merged.
 */
export function allocate(
  longestWaitingFirst: Contender[],
  slots: number,
  merged: ReadonlySet<string>,
): { allotments: Allotment[]; free: number } {
  const lines = linesOf(longestWaitingFirst).map((line) => arrange(line, merged));
  const idle = lines.flatMap(({ waiting }) => waiting.filter(({ holdsSlot }) => holdsSlot));
  let free = slots - longestWaitingFirst.filter(({ holdsSlot }) => holdsSlot).length + idle.length;
  const take = <T>(wanting: T[]): T[] => {
    const served = wanting.slice(0, Math.max(0, free));
    free -= served.length;
    return served;
  };
  const resumed = take(
    longestWaitingFirst
      .filter(({ wants }) => wants === SLOT)
      .toSorted((a, b) => Number(b.holdsTurn !== null) - Number(a.holdsTurn !== null)),
  );
  const ahead = take(lines.flatMap(({ ready }) => ready));
  // A new card would keep its slot for a whole pass, so some are kept free for the queues.
  take(lines.flatMap(({ readySoon }) => readySoon));
  take(lines.filter(({ needsSlotAtTurn }) => needsSlotAtTurn));

  const allotments: Allotment[] = [
    ...lines
      .flatMap(({ stale }) => stale)
      .map((to) => ({ to, fact: { type: "forecast_withdrawn" } }) as const),
    ...idle
      .filter((it) => !ahead.some(({ job }) => job === it))
      .map((to) => ({ to, fact: { type: "queued" } }) as const),
    ...lines
      .flatMap(({ next }) => next ?? [])
      .map((to) => ({ to, fact: { type: "granted", resource: to.place.turn } }) as const),
    ...resumed.map((to) => ({ to, fact: { type: "granted", resource: SLOT } }) as const),
    ...ahead.map(({ job: to, on }) => ({ to, fact: { type: "forecast", on } }) as const),
  ];
  return { allotments, free };
}

/** The first card in To do that may start. A red production does not wait for a hold on pickup to be lifted. */
export const nextToStart = <T extends { blocked: string | null; isRevert: boolean }>(
  todo: T[],
  held: boolean,
): T | undefined => todo.find(({ blocked, isRevert }) => blocked === null && (isRevert || !held));
