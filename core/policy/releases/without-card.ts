import type { ShippedChange } from "./notes.ts";

export interface RangeCommit {
  commit: string;
  parents: string[];
  /** The card that its message names. */
  card?: number;
}

/**
 * The commits of a range that no card made, without merges. Anybody can name a card in a message, so that counts only
 * for a commit that came in with that card's merge. Both lists start with the oldest.
 */
export function commitsWithoutCard(range: RangeCommit[], changes: ShippedChange[]): string[] {
  const unseen = new Map(range.map((it) => [it.commit, it]));
  /** Gives what `tip` adds to the tips that were taken before. */
  function take(tip: string | null | undefined): RangeCommit[] {
    const taken: RangeCommit[] = [];
    for (const next = [tip]; next.length > 0; ) {
      const found = unseen.get(next.pop() ?? "");
      if (!found) continue;
      unseen.delete(found.commit);
      taken.push(found);
      next.push(...found.parents);
    }
    return taken;
  }

  const ofCards = new Set(changes.map(({ commit }) => commit));
  for (const { card, commit, landedOn } of changes) {
    const [first, second] = unseen.get(commit)?.parents ?? [];
    take(landedOn ?? (second && first));
    for (const it of take(commit)) if (it.card === card) ofCards.add(it.commit);
  }
  return range.flatMap(({ commit, parents }) => (parents.length > 1 || ofCards.has(commit) ? [] : commit));
}
