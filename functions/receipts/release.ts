import type { Release } from "../../core/contracts/jobs/evidence.ts";
import type { MergeRecord, ReleaseReceipt } from "../../core/contracts/receipts.ts";
import { isNewer, releasesAmong } from "../../core/policy/releases/versions.ts";
import { rangeOf } from "../../core/receipts/authorship.ts";
import { isoTime, keyOf, type TagOccasion } from "../../core/receipts/occasion.ts";
import { totalOf } from "../../core/receipts/passes.ts";
import { type MadeTag, madeTags, mergedJobs } from "../../db/receipts/occasions.ts";
import { fetchRepository } from "../base/branch.ts";
import type { ProjectServices } from "../services.ts";
import { ancestryWith } from "./landed.ts";
import type { Undated } from "./merge.ts";
import { readTagged, type Tagged } from "./tagged.ts";

/** The highest release below this one, whoever has tagged it. */
async function releaseBefore(
  services: ProjectServices,
  { tag, commit, rollback }: MadeTag,
  prefix: string,
): Promise<Release | undefined> {
  const { mirror } = services;
  // Another worker may have made the tag.
  if (!(await mirror.tags()).some((it) => it.tag === tag)) await fetchRepository(services);
  const lower = (await mirror.tags()).filter((it) =>
    isNewer(tag.slice(prefix.length), releasesAmong([it], prefix)[0]),
  );
  // Only a rollback may lack the release before it. Any other such tag came later, for example on a maintenance branch.
  for (const release of releasesAmong(lower, prefix))
    if (rollback || (await mirror.contains(commit, release.commit))) return release;
}

interface Start {
  previous: ReleaseReceipt["previous"];
  /** The factory's last release, if `previous` is a person's. */
  since: Release | undefined;
}

/** `earlier` are the factory's tags before this one, newest first. */
async function startOf(
  services: ProjectServices,
  made: MadeTag,
  earlier: MadeTag[],
  tagged: Tagged,
): Promise<Start> {
  const found = tagged.from ?? (await releaseBefore(services, made, tagged.prefix));
  if (!found) return { previous: null, since: undefined };
  const byFactory = earlier.some(({ tag, commit }) => tag === found.tag && commit === found.commit);
  const [own] = earlier;
  const hasGap = own && !byFactory && (await services.mirror.resolve([own.commit])).size > 0;
  return {
    previous: { tag: found.tag, commit: found.commit, byFactory },
    since: hasGap ? { tag: own.tag, commit: own.commit } : undefined,
  };
}

/** What is known of a release now. Where its range starts was settled by the `last` issue, whatever was tagged since. */
export async function releaseReceipt(
  services: ProjectServices,
  occasion: TagOccasion,
  last: ReleaseReceipt | undefined,
  mergeOf: (job: string) => Promise<MergeRecord>,
): Promise<Undated<ReleaseReceipt>> {
  const { db, project } = services;
  const tags = await madeTags(db, project.name);
  const index = tags.findIndex((it) => keyOf(it.occasion) === keyOf(occasion));
  const made = tags[index];
  if (!made) throw new Error(`There is no ${keyOf(occasion)}.`);
  const { tag, commit, rollback, card } = made;
  const tagged = await readTagged(db, made);
  await ancestryWith(services, [commit]);
  const { previous, since } = last
    ? { previous: last.previous, since: last.shippedByHand?.since }
    : await startOf(services, made, tags.slice(index + 1), tagged);
  const repository = await ancestryWith(services, [previous?.commit ?? [], since?.commit ?? []].flat());

  const added = await repository.between(previous?.commit, commit);
  const removed = previous ? await repository.between(commit, previous.commit) : [];
  const byHand = previous && since ? await repository.between(since.commit, previous.commit) : [];
  const inRanges = new Set([...added, ...removed, ...byHand]);
  const merges: MergeRecord[] = [];
  for (const landed of await mergedJobs(db, project.name))
    if (inRanges.has(landed.commit)) merges.push(await mergeOf(landed.job));
  merges.sort((a, b) => a.at.localeCompare(b.at));
  const isAdded = new Set(added);
  const shipped = merges.filter((merge) => isAdded.has(merge.commit));

  const { approvedBy, approvedAt, environments, final } = tagged;
  const { tree } = await repository.describe(commit);
  return {
    project: project.name,
    roots: last?.roots ?? (await repository.roots(commit)),
    final,
    release: { tag, commit, tree, at: isoTime(made.at), rollback, card, approvedBy, approvedAt },
    previous,
    added: rangeOf(added, merges),
    removed: rangeOf(removed, merges),
    shippedByHand: since ? { since, ...rangeOf(byHand, merges) } : null,
    merges: shipped,
    cost: totalOf(shipped),
    environments,
  };
}
