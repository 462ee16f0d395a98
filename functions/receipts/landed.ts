import { Ancestry } from "../../adapters/git/ancestry.ts";
import { mergeCommits } from "../../adapters/git/commits.ts";
import type { Mirror } from "../../adapters/git/mirror.ts";
import { short } from "../../core/contracts/card.ts";
import type { JournalEntry } from "../../core/contracts/jobs/fact.ts";
import type { Landed, ManifestHash } from "../../core/contracts/receipts.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { authorship, landedOn, namedIn } from "../../core/receipts/authorship.ts";
import { before, pinIn, stepsOf } from "../../core/receipts/journal.ts";
import { creationOf, factsOfChange, type MergedJob } from "../../core/receipts/merge.ts";
import { fetchRepository } from "../base/branch.ts";
import type { ProjectServices } from "../services.ts";

/** The project's mirror, once it has these commits. */
export async function ancestryWith(services: ProjectServices, commits: string[]): Promise<Ancestry> {
  const missing = async (): Promise<string | undefined> => {
    const known = await services.mirror.resolve(commits);
    return commits.find((commit) => !known.has(commit));
  };
  if (await missing()) await fetchRepository(services);
  const lost = await missing();
  if (!lost) return new Ancestry(services.mirror.dir);
  throw new Refusal(
    "not_found",
    `The repository no longer has commit ${short(lost)}, so no receipt can be issued for it.`,
    "Push that commit again, and ask once more.",
  );
}

/** Whether `commit` changes something, and has just the tree that git makes of `head` on `onto`. */
async function isCleanLanding(mirror: Mirror, commit: string, head: string, onto: string): Promise<boolean> {
  if ((await mirror.sameTree(commit, `${commit}^`)) || !(await mirror.mergeBase(head, onto))) return false;
  const trial = await mergeCommits(mirror, head, onto);
  return trial.conflicts.length === 0 && mirror.sameTree(trial.commit, commit);
}

/** Where a person's branch was when the job last saw it, or had pushed to it. */
function lastTip(journal: JournalEntry[]): string | undefined {
  let [tip, gated]: (string | undefined)[] = [];
  for (const { fact } of journal) {
    if (fact.type !== "finished") continue;
    const { kind, result } = fact;
    if ("found" in result) tip = result.found?.tip;
    if (kind === "sync" && result.end === "synced") tip = result.forge.branchTip ?? tip;
    if (kind === "sync" && result.end === "conflict") tip = result.seenTip ?? tip;
    if (kind === "inspect") gated = result.commit;
    if (kind === "publish" && result.end === "published" && result.added) tip = gated;
  }
  return tip;
}

/** Reads from git what a job's merge brought, and under which manifest it was gated. */
export async function readLanded(mirror: Mirror, repository: Ancestry, job: MergedJob): Promise<Landed> {
  const { landing, history, seq } = job.merge;
  const earlier = before(job.journal, seq);
  const pinned = pinIn(earlier).base;
  const inspected = stepsOf(earlier, "inspect").at(-1)?.result;
  const named = namedIn(factsOfChange(job));
  const syncs = stepsOf(earlier, "sync").flatMap(({ result }) => (result.end === "synced" ? result : []));
  const bases = [pinned, ...syncs.map(({ base }) => base), ...(inspected ? [inspected.base] : [])];
  const { card, pull } = creationOf(job);
  // What was last gated may be long gone from a person's branch, or never have reached it.
  const last = pull ? [lastTip(earlier)] : [inspected?.commit, syncs.at(-1)?.forge.head];
  const heads = last.filter((it) => it !== undefined);
  const known = await repository.known([...bases, ...heads, ...(inspected ? [inspected.commit] : [])]);
  const { tree, parents } = await repository.describe(landing.commit);

  // The second parent of a merge commit is the branch as it landed, also with what a person pushed at the last moment.
  const [onto, merged] = parents;
  const isMergeCommit = onto && merged && !heads.includes(landing.commit);
  const had = [...bases.filter((base) => known.has(base)), ...(isMergeCommit ? [onto] : [])];
  const without = had.length > 0 ? [...new Set(had)] : parents;
  const landed = await repository.log(without, [landing.commit]);
  const isJobs = pull || landed.some(({ id }) => named.made.has(id));
  const tips = [...heads.filter((head) => known.has(head)), ...(isMergeCommit && isJobs ? [merged] : [])];
  const branch = await repository.log(without, tips);
  // A person or a merge queue may land the job's work, as it is, on a base that has moved.
  const [head, base] = [heads.find((it) => known.has(it)), landedOn(landed, branch)];
  const onlyJobs =
    landing.sameTree || Boolean(head && base && (await isCleanLanding(mirror, landing.commit, head, base)));

  async function gatedTree(commit: string): Promise<string | null> {
    if (known.has(commit)) return (await repository.describe(commit)).tree;
    return landing.sameTree && history?.atMerge?.commit === commit ? tree : null;
  }
  const manifestAt = async (commit: string): Promise<ManifestHash | null> =>
    known.has(commit) ? { commit, sha256: await repository.manifestHash(commit) } : null;

  return {
    tree,
    parents,
    gated: inspected
      ? { commit: inspected.commit, base: inspected.base, tree: await gatedTree(inspected.commit) }
      : null,
    ...authorship({ card, named, landed, branch, sameTree: onlyJobs, personsPull: pull !== undefined }),
    manifest: await manifestAt(inspected?.base ?? pinned),
    pinnedManifest: await manifestAt(pinned),
  };
}
