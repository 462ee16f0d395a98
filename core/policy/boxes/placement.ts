import type { Offer } from "../../contracts/boxes/sandbox-wire.ts";

export interface Candidate extends Offer {
  /** How many boxes the sandbox has now. */
  boxes: number;
}

/** To compare loads, a sandbox without a capacity is assumed to have this one. It can still take more boxes. */
const USUAL_CAPACITY = 8;
/** A sandbox with a prepared base counts as this much less loaded. Past that, preparing a second base pays off. */
const PREPARED_WORTH = 0.5;

const costOf = ({ boxes, capacity, prepared }: Candidate): number =>
  boxes / (capacity ?? USUAL_CAPACITY) - (prepared ? PREPARED_WORTH : 0);

/** Chooses the sandbox for a new box, or returns null if all are full. */
export const bestSandbox = <T extends Candidate>(candidates: T[]): T | null =>
  candidates
    .filter(({ boxes, capacity }) => capacity === null || boxes < capacity)
    .toSorted((a, b) => costOf(a) - costOf(b))[0] ?? null;
