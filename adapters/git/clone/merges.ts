import type { Edits } from "../../../core/judging/compare.ts";
import type { Remote } from "../../../core/ports/forge.ts";
import { commitTree, type Merged } from "../commits.ts";
import type { Mirror } from "../mirror.ts";
import { commitEdits } from "../trees.ts";
import { Gathering } from "./gather.ts";
import { filesUnderLfs, storeInLfs } from "./lfs-objects.ts";
import { submodulesOf } from "./submodules.ts";

/** A job's `head` takes in `other`, and then has `base` as its base. */
interface Sides {
  base: string;
  head: string;
  other: string;
}

/**
 * Where both sides have moved a submodule forward along one line, git in a clone takes the later commit. In a bare
 * repository it reports a conflict.
 */
async function laterPins(
  mirror: Mirror,
  remote: Remote,
  { base, head, other }: Sides,
  { conflicts }: Merged,
): Promise<Edits> {
  const pinsOf = async (commit: string | null): Promise<Map<string, string>> =>
    new Map((commit ? await submodulesOf(mirror, commit) : []).map((it) => [it.path, it.commit]));
  const edits: Edits = new Map();
  const ours = await pinsOf(conflicts.length > 0 ? head : null);
  const paths = conflicts.filter((path) => ours.has(path));
  if (paths.length === 0) return edits;
  const [theirs, common] = [await pinsOf(other), await pinsOf(await mirror.mergeBase(head, other))];
  for (const side of [head, other]) await Gathering.of(mirror, remote, base, side);
  for (const path of paths) {
    const [start, a, b] = [common.get(path), ours.get(path), theirs.get(path)];
    if (!start || !a || !b || (await mirror.resolve([start, a, b])).size < 3) continue;
    const [earlier, later] = (await mirror.contains(a, b)) ? [b, a] : [a, b];
    if ((await mirror.contains(later, earlier)) && (await mirror.contains(earlier, start)))
      edits.set(path, { path, mode: "160000", id: later, bytes: 0 });
  }
  return edits;
}

/** The other side may have brought a Git LFS pattern that covers the job's own files. */
async function newPointers(
  mirror: Mirror,
  { head, other }: Sides,
  { commit, conflicts }: Merged,
): Promise<Edits> {
  const files = await filesUnderLfs(mirror, commit);
  const raw = files.filter(({ path, pointer, bytes }) => !pointer && bytes > 0 && !conflicts.includes(path));
  if (raw.length === 0) return new Map();
  const covered = new Set((await filesUnderLfs(mirror, head)).map(({ path }) => path));
  const theirs = new Map((await mirror.tree(other)).map(({ path, id }) => [path, id]));
  return storeInLfs(
    mirror,
    raw.filter(({ path, id }) => !covered.has(path) && theirs.get(path) !== id),
  );
}

/** Finishes what a merge in the mirror leaves undone about submodules and Git LFS. */
export async function settleMerge(
  mirror: Mirror,
  remote: Remote,
  sides: Sides,
  merged: Merged,
): Promise<Merged> {
  const edits: Edits = new Map([
    ...(await laterPins(mirror, remote, sides, merged)),
    ...(await newPointers(mirror, sides, merged)),
  ]);
  if (edits.size === 0) return merged;
  const content = await commitEdits(mirror, merged.commit, edits, "A trial");
  return {
    commit: await commitTree(mirror.dir, content, [sides.head, sides.other], "A trial"),
    conflicts: merged.conflicts.filter((path) => !edits.has(path)),
  };
}
