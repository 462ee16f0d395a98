import { among, cardsOf, countBetween } from "../../adapters/git/history.ts";
import type { Mirror } from "../../adapters/git/mirror.ts";
import { revertsSince } from "../../adapters/git/reverts.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { ReleaseRules } from "../../core/contracts/production.ts";
import type { Has, Revert } from "../../core/policy/delivery.ts";
import type { MergedCard, ReleaseHistory } from "../../core/policy/release-proposal.ts";
import { releasesAmong } from "../../core/policy/releases.ts";
import { type DeliveryRow, deliveryRows } from "../../db/deliveries.ts";
import type { Services } from "../services.ts";

export type Site = Services & ProjectPorts;

export interface History extends ReleaseHistory {
  /** Answers for the commits of cards, reverts and releases. */
  within(tip: string): Promise<Has>;
}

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
      (await countBetween(mirror, `${landing}^`, landing)) === 1;
    if (isAll) landings.set(commit, landing);
  }
  return landings;
}

/** The reverts that git's history shows, whoever made them. */
async function revertsInGit(mirror: Mirror, cards: MergedCard[], tips: string[]): Promise<Revert[]> {
  if (cards.length === 0 || tips.length === 0) return [];
  const written = await revertsSince(
    mirror,
    cards.map(({ commit }) => commit),
    tips,
  );
  const whole = await mirror.resolve(written.map(([, of]) => of));
  const landed = await landingsOf(mirror, cards, [...whole.values(), ...written.map(([commit]) => commit)]);
  return written.flatMap(([by, id]) => {
    const of = whole.get(id);
    if (!of) return [];
    const commit = landed.get(by) ?? by;
    return { commit, of: landed.get(of) ?? of, card: cards.find((it) => it.commit === commit)?.id ?? null };
  });
}

/** What the mirror says, as it was last fetched. */
export async function readHistory(
  { db, mirror, project }: Site,
  { baseBranch, prod_tag_prefix }: Pick<ReleaseRules, "baseBranch" | "prod_tag_prefix">,
  given?: DeliveryRow[],
): Promise<History> {
  const rows = given ?? (await deliveryRows(db, project.name));
  const releases = releasesAmong(await mirror.tags(), prod_tag_prefix);
  const released = releases.map(({ commit }) => commit);
  const base = [(await mirror.branches()).get(baseBranch) ?? []].flat();
  const known = await mirror.resolve(rows.flatMap(({ delivery }) => delivery?.commit ?? []));
  const cards = rows.flatMap(({ id, title, outcome, delivery }) =>
    delivery && known.has(delivery.commit)
      ? { id, title, outcome, commit: delivery.commit, lost: delivery.state === "rolled_back" }
      : [],
  );
  const reverts = [
    ...rows.flatMap(({ id, reverts, delivery }) =>
      reverts && delivery && known.has(delivery.commit)
        ? { commit: delivery.commit, of: reverts.commit, card: id }
        : [],
    ),
    ...(await revertsInGit(mirror, cards, [...base, ...released.slice(0, 1)])),
  ];
  const commits = [...new Set([...[...cards, ...reverts].map(({ commit }) => commit), ...released])];
  const withinAny = async (tips: string[]): Promise<Has> => {
    const inside = await among(mirror, tips, commits);
    return (commit) => inside.has(commit);
  };
  return {
    baseBranch,
    releases,
    cards,
    reverts,
    askedReverts: new Map(
      rows.flatMap(({ id, reverts, delivery }) => (reverts && !delivery ? [[reverts.commit, id]] : [])),
    ),
    onBase: await withinAny(base),
    inLatest: await withinAny(released.slice(0, 1)),
    inAnyRelease: await withinAny(released),
    within: (tip) => withinAny([tip]),
  };
}
