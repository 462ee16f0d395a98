import type { Offer } from "../../contracts/boxes/sandbox-wire.ts";

export interface Candidate extends Offer {
  /** How many it holds now. */
  boxes: number;
}

/** Without a capacity, a sandbox counts as full at this many when loads are compared. It still takes more. */
const USUAL_CAPACITY = 8;
/** A prepared base is worth this share of a sandbox's room. Beyond that, it is worth preparing a second. */
const PREPARED_WORTH = 0.5;

const costOf = ({ boxes, capacity, prepared }: Candidate): number =>
  boxes / (capacity ?? USUAL_CAPACITY) - (prepared ? PREPARED_WORTH : 0);

/** The sandbox for a new box. Null if all are full. */
export const bestSandbox = <T extends Candidate>(candidates: T[]): T | null =>
  candidates
    .filter(({ boxes, capacity }) => capacity === null || boxes < capacity)
    .toSorted((a, b) => costOf(a) - costOf(b))[0] ?? null;
