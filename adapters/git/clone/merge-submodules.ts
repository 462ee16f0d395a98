import type { Edits } from "../../../core/judging/compare.ts";
import type { Remote } from "../../../core/ports/forge.ts";
import { commitTree, type Merged } from "../commits.ts";
import type { Mirror } from "../mirror.ts";
import { commitEdits } from "../trees.ts";
import { Gathering } from "./gather.ts";
import { submodulesOf } from "./submodules.ts";

/**
 * Where both sides have moved a submodule forward along one line, git in a clone takes the later commit. In a bare
 * repository it reports a conflict, which this settles. `base` says which addresses may be fetched.
 */
export async function mergeSubmodules(
  mirror: Mirror,
  remote: Remote,
  { base, head, other }: { base: string; head: string; other: string },
  merged: Merged,
): Promise<Merged> {
  const pinsOf = async (commit: string | null): Promise<Map<string, string>> =>
    new Map((commit ? await submodulesOf(mirror, commit) : []).map((it) => [it.path, it.commit]));
  const ours = await pinsOf(head);
  const paths = merged.conflicts.filter((path) => ours.has(path));
  if (paths.length === 0) return merged;
  const [theirs, common] = [await pinsOf(other), await pinsOf(await mirror.mergeBase(head, other))];
  for (const side of [head, other]) await Gathering.of(mirror, remote, base, side);
  const edits: Edits = new Map();
  for (const path of paths) {
    const [start, a, b] = [common.get(path), ours.get(path), theirs.get(path)];
    if (!start || !a || !b || (await mirror.resolve([start, a, b])).size < 3) continue;
    const [earlier, later] = (await mirror.contains(a, b)) ? [b, a] : [a, b];
    if ((await mirror.contains(later, earlier)) && (await mirror.contains(earlier, start)))
      edits.set(path, { path, mode: "160000", id: later, bytes: 0 });
  }
  if (edits.size === 0) return merged;
  const content = await commitEdits(mirror, merged.commit, edits, "A trial");
  return {
    commit: await commitTree(mirror.dir, content, [head, other], "A trial"),
    conflicts: merged.conflicts.filter((path) => !edits.has(path)),
  };
}
