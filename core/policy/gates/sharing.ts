import type { PlannedGate } from "../../contracts/jobs/evidence.ts";

// Gates share one box, in which each may need what an earlier one has built. A `parallel` gate has a box to itself.

const shared = (gates: PlannedGate[]): PlannedGate[] => gates.filter(({ ownBox }) => !ownBox);

/** The gates of each box. The shared box comes first, so that a job never holds a box while it waits for room for another. */
export const byBox = (gates: PlannedGate[]): PlannedGate[][] =>
  [shared(gates), ...gates.filter(({ ownBox }) => ownBox).map((gate) => [gate])].filter(
    (it) => it.length > 0,
  );

/** The wanted gates, and all that come before one of them in its box. */
export const withNeeded = (gates: PlannedGate[], isWanted: (gate: PlannedGate) => boolean): PlannedGate[] =>
  byBox(gates).flatMap((together) => together.slice(0, together.findLastIndex(isWanted) + 1));

/** The id of a gate's box, given that of the shared one. */
export const boxOfGate = (sharedBox: string, { ownBox }: Pick<PlannedGate, "ownBox">): string =>
  ownBox ? `${sharedBox}-${ownBox}` : sharedBox;
