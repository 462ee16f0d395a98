import { type CardName, otherName } from "../../contracts/card.ts";
import { cycleThrough, type Graph, onlyCycles } from "./cycles.ts";

export interface Dependency extends CardName {
  dependsOn: number[];
  /** The issues that it depends on and that have no card. */
  missingIssues: string[];
  /** The issues elsewhere in the tracker that its issue is blocked by. */
  outsideBlockers: { reference: string; closed: boolean }[];
  /** A reverted card is not merged. */
  merged: boolean;
  reverted: boolean;
  archived: boolean;
  /** The cards that it was split into. */
  children: number[];
}

type Board = ReadonlyMap<number, Dependency>;

function isMerged(board: Board, id: number): boolean {
  const card = board.get(id);
  if (!card) return false;
  return card.merged || (card.children.length > 0 && card.children.every((child) => isMerged(board, child)));
}

/** The cycles among the cards that are not merged. A card that was split waits for its parts. */
function cyclesOf(board: Board): Graph {
  const open = [...board.values()].filter(
    ({ id, dependsOn, children }) => dependsOn.length + children.length > 0 && !isMerged(board, id),
  );
  return onlyCycles(new Map(open.map(({ id, dependsOn, children }) => [id, [...dependsOn, ...children]])));
}

/** The cards that keep this one from being merged: itself, or those that it was split into. */
function unmergedIn(board: Board, id: number): Dependency[] {
  const card = board.get(id);
  if (!card || isMerged(board, id)) return [];
  return card.children.length > 0 ? card.children.flatMap((child) => unmergedIn(board, child)) : [card];
}

const isOrAre = (list: unknown[]): string => (list.length === 1 ? "is" : "are");

function blockedBy(board: Board, cycles: Graph, id: number): string | null {
  const nameOf = (card: number): string =>
    otherName(board.get(card) ?? { id: card, reference: null }) ?? `#${card}`;
  const names = (ids: number[]): string => ids.map(nameOf).join(", ");
  const { dependsOn = [], missingIssues = [], outsideBlockers = [] } = board.get(id) ?? {};
  const open = dependsOn.filter((other) => !isMerged(board, other));
  const unknown = [...open.filter((other) => !board.has(other)).map(nameOf), ...missingIssues];
  if (unknown.length > 0)
    return `It depends on ${unknown.join(", ")}, which ${isOrAre(unknown)} not on this board. Correct the ticket.`;
  const outside = outsideBlockers.filter(({ closed }) => !closed).map(({ reference }) => reference);
  if (outside.length > 0)
    return `Its issue is blocked by ${outside.join(", ")}. Close that, or remove the link. The tracker's token has to be able to see it.`;
  if (open.length === 0) return null;
  const missing = [...new Set(open.flatMap((other) => unmergedIn(board, other)))];
  const those = (test: (card: Dependency) => boolean): number[] => missing.filter(test).map((it) => it.id);
  const [reverted, archived] = [those((it) => it.reverted), those((it) => it.archived)];
  if (reverted.length > 0)
    return `It depends on ${names(reverted)}, which ${isOrAre(reverted)} reverted. Remove the dependency, or name the card that brings the change back.`;
  if (archived.length > 0)
    return `It waits for ${names(archived)}, which ${isOrAre(archived)} archived. Restore ${archived.length === 1 ? "it" : "them"}, or remove the dependency.`;
  const cycle = cycleThrough(cycles, id).map((card) => (card === null ? "…" : nameOf(card)));
  if (cycle.length > 0)
    return `It is in a dependency cycle: ${cycle.join(" → ")}. Remove one of the dependencies.`;
  return `It waits for ${names(missing.map((it) => it.id))} to be merged.`;
}

export interface Dependencies {
  /** The cards that it depends on, whether its ticket names them by number or by their issues, or its issue links to them. */
  dependsOn(card: number): number[];
  /** Why a card cannot start yet, or null if all that it depends on is merged. */
  blockedBy(card: number): string | null;
}

/** Looks for cycles once, so that asking about every card takes time in proportion to the board. */
export function resolveDependencies(board: Board): Dependencies {
  const cycles = cyclesOf(board);
  return {
    dependsOn: (id) => board.get(id)?.dependsOn ?? [],
    blockedBy: (id) => blockedBy(board, cycles, id),
  };
}
