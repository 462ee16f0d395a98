import { cardsBetween, commitsNamed, idsBetween } from "../../adapters/git/history.ts";
import type { ReleaseNotes } from "../../core/contracts/releases/notes.ts";
import { LISTED_COMMITS, notesFor, type ShippedChange } from "../../core/policy/releases/notes.ts";
import { mergedChanges } from "../../db/releases/notes.ts";
import { mergeOf } from "../receipts/merge.ts";
import { knownSecrets, type ProjectServices } from "../services.ts";
import type { History } from "./history.ts";

/** Writes the notes for a release of `tip`. Git says what it ships and in which order, and the jobs give the words. */
export async function writeNotes(
  services: ProjectServices,
  history: History,
  tip: string,
): Promise<ReleaseNotes> {
  const { db, mirror, project } = services;
  const [since = null] = history.releases.map(({ tag, commit }) => ({ tag, commit }));
  const all = await idsBetween(mirror, since?.commit, tip);
  const places = new Map(all.map(({ commit }, place) => [commit, place]));
  const placeOf = ({ commit }: { commit: string }): number => places.get(commit) ?? -1;
  const named = await cardsBetween(mirror, since?.commit, tip);
  // A card that was started again has lost its delivery, and only the commits of its earlier job still name it.
  const cards = [...history.cards.filter((it) => placeOf(it) >= 0).map(({ id }) => id), ...named.values()];
  const merged = (await mergedChanges(db, project.name, [...new Set(cards)]))
    .filter((change) => placeOf(change) >= 0)
    .sort((a, b) => placeOf(a) - placeOf(b));

  // The receipts say whose each commit is, so that the notes and the release's receipt cannot disagree.
  const changes: ShippedChange[] = [];
  const ofCards = new Set<string>();
  for (const { job, ...change } of merged) {
    const { git, changedByPerson } = await mergeOf(services, job);
    for (const commit of git.commits) ofCards.add(commit);
    changes.push({ ...change, changedByPerson, landedWithOthers: !git.commits.includes(change.commit) });
  }
  const others = all.flatMap(({ commit, parents }) =>
    parents.length > 1 || ofCards.has(commit) ? [] : commit,
  );
  const commits = await commitsNamed(mirror, others.slice(-LISTED_COMMITS));
  return notesFor(
    {
      since,
      changes,
      commits,
      earlierCommits: others.length - commits.length,
      reverts: history.reverts,
      has: await history.within(tip).then((has) => (commit: string) => places.has(commit) || has(commit)),
      cardAt: (commit) => history.cards.find((card) => card.commit === commit)?.id,
    },
    await knownSecrets(services),
  );
}
