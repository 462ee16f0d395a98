import type { Ancestry } from "../../adapters/git/ancestry.ts";
import { short } from "../../core/contracts/card.ts";
import type { CommitRange, MergeRecord, ReleaseReceipt } from "../../core/contracts/receipts.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { FETCH, requireCommits, tagsOf } from "./clone.ts";

// Each check throws where the clone contradicts a receipt, and gives a sentence for what it could not compare.

export class Contradiction extends Refusal {
  constructor(what: string) {
    super(
      "conflict",
      `The receipt does not match the clone: ${what}.`,
      "It is signed but untrue, so do not rely on it.",
    );
  }
}

export async function checkMerge(clone: Ancestry, { card, commit, git }: MergeRecord): Promise<string[]> {
  const { gated, manifest, pinnedManifest } = git;
  await requireCommits(clone, [commit]);
  const { tree, parents } = await clone.describe(commit);
  if (tree !== git.tree || parents.join() !== git.parents.join())
    throw new Contradiction(`${short(commit)} has another tree or other parents`);
  const own = await clone.known(git.commits);
  const outside = await clone.lines(["rev-list", "--max-count=1", "--stdin"], [...own, `^${commit}`]);
  if (own.size < git.commits.length || outside.length > 0)
    throw new Contradiction(
      `${short(commit)} does not contain all the commits that it names for card ${card}`,
    );

  const known = await clone.known([gated, manifest, pinnedManifest].flatMap((it) => it?.commit ?? []));
  const notes = new Set<string>();
  if (gated && !known.has(gated.commit))
    notes.add(
      `The clone lacks card ${card}'s gated commit ${short(gated.commit)}, as after a squash or a rebase. Its tree is the factory's word.`,
    );
  else if (gated?.tree && (await clone.describe(gated.commit)).tree !== gated.tree)
    throw new Contradiction(`the gated commit ${short(gated.commit)} has another tree`);
  for (const hash of [manifest, pinnedManifest].filter((it) => it !== null)) {
    if (!known.has(hash.commit))
      notes.add(`The clone lacks ${short(hash.commit)}, so the hash of its manifest is the factory's word.`);
    else if ((await clone.manifestHash(hash.commit)) !== hash.sha256)
      throw new Contradiction(`the manifest at ${short(hash.commit)} has another hash`);
  }
  return [...notes];
}

async function checkRange(
  clone: Ancestry,
  range: CommitRange,
  from: string | undefined,
  to: string,
): Promise<void> {
  const listed = [...range.cards.flatMap(({ commits }) => commits), ...range.withoutCard];
  const actual = await clone.between(from, to);
  const named = new Set(listed);
  const omitted = actual.find((commit) => !named.has(commit));
  if (omitted) throw new Contradiction(`it does not account for commit ${short(omitted)}`);
  if (listed.length !== actual.length)
    throw new Contradiction(
      `it lists ${listed.length} commits up to ${short(to)}, and there are ${actual.length}`,
    );
}

export async function checkRelease(clone: Ancestry, receipt: ReleaseReceipt): Promise<string[]> {
  const { release, previous, shippedByHand } = receipt;
  const tags = await tagsOf(clone);
  const tagged = tags.get(release.tag);
  if (tagged && tagged !== release.commit)
    throw new Refusal(
      "conflict",
      `The tag ${release.tag} was moved: it was made at ${short(release.commit)}, and is now at ${short(tagged)}.`,
      "The receipt says nothing of what the tag has now. Find out who moved it.",
    );
  await requireCommits(
    clone,
    [release, previous, shippedByHand?.since].flatMap((it) => it?.commit ?? []),
  );
  if (!tagged)
    throw new Refusal(
      "not_found",
      `The tag ${release.tag} is missing from the clone.`,
      `${FETCH}\nIf it is still missing then, somebody has deleted it.`,
    );
  if ((await clone.describe(release.commit)).tree !== release.tree)
    throw new Contradiction(`${short(release.commit)} has another tree`);
  await checkRange(clone, receipt.added, previous?.commit, release.commit);
  const notes: string[] = [];
  if (previous) {
    await checkRange(clone, receipt.removed, release.commit, previous.commit);
    if (shippedByHand) await checkRange(clone, shippedByHand, shippedByHand.since.commit, previous.commit);
    const now = tags.get(previous.tag);
    if (now !== previous.commit)
      notes.push(
        `The earlier tag ${previous.tag} was at ${short(previous.commit)}, and is ${now ? `now at ${short(now)}` : "not in the clone"}. The commits are counted from where it was.`,
      );
  }
  for (const merge of receipt.merges) notes.push(...(await checkMerge(clone, merge)));
  return notes;
}
