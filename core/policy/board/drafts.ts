interface Turn {
  state: string;
  confirmedBy: string | null;
}

/** The draft that can be confirmed: the latest, unless it has been, or another may be on its way. */
export function standingDraft<T extends Turn>(turns: T[], hasDraft: (turn: T) => unknown): T | undefined {
  const latest = turns.findLast(hasDraft);
  return latest?.confirmedBy || turns.at(-1)?.state === "open" ? undefined : latest;
}
