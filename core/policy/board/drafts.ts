interface Turn {
  state: string;
  confirmedBy: string | null;
}

/** Returns the latest draft, unless it is already confirmed or a running pass may be about to replace it. */
export function standingDraft<T extends Turn>(turns: T[], hasDraft: (turn: T) => unknown): T | undefined {
  const latest = turns.findLast(hasDraft);
  return latest?.confirmedBy || turns.at(-1)?.state === "open" ? undefined : latest;
}
