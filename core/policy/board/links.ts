import type { Dependency } from "./dependencies.ts";

export interface LinkedCard {
  id: number;
  /** What its ticket names by number, and what in the form `ENG-12`, in upper case. */
  dependsOn: number[];
  dependsOnIssues: string[];
  parent: number | null;
  merged: boolean;
  /** Its revert has been merged too. */
  reverted: boolean;
  archived: boolean;
}

export interface LinkedIssue {
  card: number;
  reference: string;
  open: boolean;
  /** The tracker's own "blocked by" links, and which of those without a card were seen closed. */
  blockedBy: string[];
  closedBlockers: string[];
}

const teamOf = (reference: string): string | undefined => reference.toUpperCase().split("-")[0];

/** Finds the cards behind the names in a project's tickets and links. A ticket may name an issue that has no card yet, so this is not stored. */
export function linkCards(cards: LinkedCard[], issues: LinkedIssue[]): Map<number, Dependency> {
  const byCard = new Map(issues.map((issue) => [issue.card, issue]));
  const byReference = new Map(issues.map((issue) => [issue.reference.toUpperCase(), issue]));
  const named = (name: string): LinkedIssue | undefined => byReference.get(name.toUpperCase());

  function linked({ id, dependsOn, dependsOnIssues, merged, reverted, archived }: LinkedCard): Dependency {
    const { reference = null, blockedBy = [], closedBlockers = [] } = byCard.get(id) ?? {};
    // As in the tracker, a link to a closed issue holds nothing up.
    const others = [...dependsOnIssues, ...blockedBy.filter((name) => named(name)?.open)]
      .flatMap((name) => named(name)?.card ?? [])
      .sort((a, b) => a - b);
    return {
      id,
      reference,
      dependsOn: [...new Set([...dependsOn, ...others])],
      // For ENG-13, an unknown ENG-12 is missing. OPS-4 is on another board, and UTF-8 is no issue at all.
      missingIssues: dependsOnIssues.filter(
        (name) => reference !== null && !named(name) && teamOf(name) === teamOf(reference),
      ),
      outsideBlockers: blockedBy
        .filter((name) => !named(name))
        .map((name) => ({ reference: name, closed: closedBlockers.includes(name) })),
      merged: merged && !reverted,
      reverted,
      archived,
      children: [],
    };
  }

  const board = new Map(cards.map((card) => [card.id, linked(card)]));
  for (const { id, parent } of cards) if (parent !== null) board.get(parent)?.children.push(id);
  return board;
}
