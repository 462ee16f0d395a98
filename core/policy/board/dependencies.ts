export interface Dependency {
  id: number;
  dependsOn: number[];
  merged: boolean;
  archived?: boolean;
  /** The cards that it was split into. */
  children: number[];
}

type Board = ReadonlyMap<number, Dependency>;

function isMerged(board: Board, id: number): boolean {
  const card = board.get(id);
  if (!card) return false;
  return card.merged || (card.children.length > 0 && card.children.every((child) => isMerged(board, child)));
}

/** Finds the shortest cycle of unmerged dependencies that leads from a card back to itself. */
function cycleThrough(board: Board, start: number): number[] | null {
  const ways = new Map<number, number[]>([[start, [start]]]);
  for (const [id, way] of ways) {
    const card = board.get(id);
    for (const next of card ? [...card.dependsOn, ...card.children] : []) {
      if (next === start) return [...way, start];
      if (!ways.has(next) && !isMerged(board, next)) ways.set(next, [...way, next]);
    }
  }
  return null;
}

/** The archived cards that keep this one from being merged: itself, or those that it was split into. */
function archivedIn(board: Board, id: number): number[] {
  const card = board.get(id);
  if (!card || isMerged(board, id)) return [];
  if (card.children.length > 0) return card.children.flatMap((child) => archivedIn(board, child));
  return card.archived ? [id] : [];
}

const names = (ids: number[], joiner: string): string => ids.map((id) => `#${id}`).join(joiner);

/** Why a card cannot start yet, or null if all that it depends on is merged. */
export function blockedBy(board: Board, id: number): string | null {
  const open = (board.get(id)?.dependsOn ?? []).filter((other) => !isMerged(board, other));
  if (open.length === 0) return null;
  const unknown = open.filter((other) => !board.has(other));
  if (unknown.length > 0) {
    return `It depends on ${names(unknown, ", ")}, which is not on this board. Correct the ticket.`;
  }
  const archived = open.flatMap((other) => archivedIn(board, other));
  if (archived.length > 0) {
    const [is, it] = archived.length === 1 ? ["is", "it"] : ["are", "them"];
    return `It waits for ${names(archived, ", ")}, which ${is} archived. Restore ${it}, or remove the dependency.`;
  }
  const cycle = cycleThrough(board, id);
  if (cycle) return `It is in a dependency cycle: ${names(cycle, " → ")}. Remove one of the dependencies.`;
  return `It waits for ${names(open, ", ")} to be merged.`;
}
