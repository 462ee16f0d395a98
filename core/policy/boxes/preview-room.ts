/** Somebody who has used a preview within this time is taken to be looking at it. */
const IN_USE_MS = 60_000;

interface Running {
  state: string;
  openedBy: string;
  usedAt: Date;
}

/**
 * The previews to stop, so that `person` can start one more. They are the person's own or those that nobody is looking at,
 * and `running` has the longest unused first. Null if that does not make room.
 */
export function previewsToStop<T extends Running>(
  running: T[],
  most: number,
  person: string,
  now: number,
): T[] | null {
  const needed = Math.max(0, running.length + 1 - most);
  const spare = running.filter(
    ({ state, openedBy, usedAt }) =>
      openedBy === person || (state === "running" && now - usedAt.getTime() >= IN_USE_MS),
  );
  return spare.length >= needed ? spare.slice(0, needed) : null;
}
