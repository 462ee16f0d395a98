import { cardsOf, countBetween } from "../../adapters/git/history.ts";
import type { Mirror } from "../../adapters/git/mirror.ts";
import { revertsSince } from "../../adapters/git/reverts.ts";
import type { Revert } from "../../core/policy/releases/delivery.ts";
import type { MergedCard } from "../../core/policy/releases/proposal.ts";

/** The only commit that a card's merge brought in changes as much as that merge, so the merge stands for it. */
async function landingsOf(
  mirror: Mirror,
  cards: MergedCard[],
  commits: string[],
): Promise<Map<string, string>> {
  const landings = new Map<string, string>();
  for (const [commit, id] of await cardsOf(mirror, commits)) {
    const landing = cards.find((card) => card.id === id)?.commit;
    const isAll =
      landing &&
      (await mirror.contains(landing, commit)) &&
      !(await mirror.contains(`${landing}^`, commit)) &&
      (await countBetween(mirror, `${landing}^`, landing)) === 1;
    if (isAll) landings.set(commit, landing);
  }
  return landings;
}

type Undoing = Omit<Revert, "until">;

/** The reverts that cards made, and those that git's history shows, each with what has brought its change back since. */
export async function allReverts(
  mirror: Mirror,
  cards: MergedCard[],
  byCards: Undoing[],
  tips: string[],
): Promise<Revert[]> {
  if (cards.length === 0) return [];
  const { undone, redone } =
    tips.length > 0 ? await revertsSince(mirror, cards, tips) : { undone: [], redone: [] };
  const whole = await mirror.resolve(undone.map(([, of]) => of));
  const later = [...undone, ...redone].map(([commit]) => commit);
  const landings = await landingsOf(mirror, cards, [...whole.values(), ...later]);
  const landed = (commit: string): string => landings.get(commit) ?? commit;
  const inGit = undone.flatMap(([by, id]) => {
    const of = whole.get(id);
    const card = cards.find(({ commit }) => commit === landed(by))?.id ?? null;
    return of ? { commit: landed(by), of: landed(of), card } : [];
  });
  const reverts: Revert[] = [];
  for (const revert of [...byCards, ...inGit]) {
    const until: string[] = [];
    for (const [by, of] of redone)
      if (of === revert.of && (await mirror.contains(landed(by), revert.commit))) until.push(landed(by));
    reverts.push({ ...revert, until });
  }
  return reverts;
}
