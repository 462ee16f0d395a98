import { SLOT } from "../../lifecycle/settle.ts";

/** A job that holds or wants a slot or a turn. */
export interface Contender {
  id: string;
  project: string;
  holdsSlot: boolean;
  holdsTurn: string | null;
  wants: string | null;
}

/** `queued` takes the slot from a job whose turn is taken. */
export interface Allotment {
  id: string;
  resource: string;
  answer: "granted" | "queued";
}

/** Hands out turns, and then slots, to those that have waited longest. `free` slots are left for new cards. */
export function allocate(
  longestWaitingFirst: Contender[],
  slots: number,
): { allotments: Allotment[]; free: number } {
  const taken = new Set(longestWaitingFirst.map(({ project, holdsTurn }) => `${project} ${holdsTurn}`));
  let free = slots - longestWaitingFirst.filter(({ holdsSlot }) => holdsSlot).length;
  const allotments: Allotment[] = [];
  for (const { id, project, wants, holdsSlot } of longestWaitingFirst) {
    if (wants === null || wants === SLOT) continue;
    if (!taken.has(`${project} ${wants}`)) {
      taken.add(`${project} ${wants}`);
      allotments.push({ id, resource: wants, answer: "granted" });
    } else if (holdsSlot) {
      free++;
      allotments.push({ id, resource: wants, answer: "queued" });
    }
  }
  const resumed = longestWaitingFirst.filter(({ wants }) => wants === SLOT).slice(0, Math.max(0, free));
  for (const { id } of resumed) allotments.push({ id, resource: SLOT, answer: "granted" });
  return { allotments, free: free - resumed.length };
}

/** The first card in To do that may start. A red production does not wait for a hold on pickup to be lifted. */
export const nextToStart = <T extends { blocked: string | null; isRevert: boolean }>(
  todo: T[],
  held: boolean,
): T | undefined => todo.find(({ blocked, isRevert }) => blocked === null && (isRevert || !held));
