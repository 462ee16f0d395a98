import { limits } from "../../../core/contracts/limits.ts";
import { leftOut, type Omission } from "../../../core/formats/work-notes.ts";
import type { Edits } from "../../../core/judging/compare.ts";
import type { Remote } from "../../../core/ports/forge.ts";
import type { Mirror } from "../mirror.ts";
import { git } from "../run.ts";
import { commitEdits } from "../trees.ts";
import { Gathering } from "./gather.ts";
import {
  type FileUnderLfs,
  filesUnderLfs,
  heldObjects,
  type LfsFile,
  lfsRef,
  storeInLfs,
  usesLfs,
} from "./lfs-objects.ts";
import { fetchObjects } from "./lfs-transfer.ts";
import { counterpartOf, submodulesOf } from "./submodules.ts";

/** Maps each path that `work` changes to what undoes that. */
async function undoing({ dir }: Mirror, commit: string, work: string): Promise<Edits> {
  const listing = await git(dir, [
    "diff-tree",
    "-r",
    "-z",
    "--no-renames",
    "--ignore-submodules=none",
    commit,
    work,
  ]);
  return new Map(
    [...listing.matchAll(/:(\d+) \d+ (\w+) \w+ (\w)\0([^\0]+)\0/g)].map(
      ([, mode = "", id = "", status, path = ""]) => [
        path,
        status === "A" ? null : { path, mode, id, bytes: 0 },
      ],
    ),
  );
}

/** The files to put in Git LFS: the changed ones, and as many of those under a new pattern as a pass's work may hold. */
function toStore(before: FileUnderLfs[], after: FileUnderLfs[], changed: Edits): FileUnderLfs[] {
  const covered = new Set(before.map(({ path }) => path));
  let room = limits.workBytes;
  return after.filter(({ path, bytes, pointer }) => {
    if (pointer || bytes === 0) return false;
    if (changed.has(path)) return true;
    if (covered.has(path) || bytes > room) return false;
    room -= bytes;
    return true;
  });
}

/** Lists the pointers that no pattern covers any more, which a clone would show in place of the files. */
async function freedFromLfs(
  { dir }: Mirror,
  work: string,
  before: FileUnderLfs[],
  after: FileUnderLfs[],
  changed: Edits,
): Promise<(LfsFile & { mode: string })[]> {
  const pointers = new Map(before.map(({ id, pointer }) => [id, pointer]));
  const [was, is] = [new Set(before.map(({ path }) => path)), new Set(after.map(({ path }) => path))];
  const listing = await git(dir, ["ls-tree", "-r", "-z", work]);
  return [...listing.matchAll(/(100\d+) blob (\w+)\t([^\0]+)\0/g)].flatMap(
    ([, mode = "", id = "", path = ""]) => {
      const pointer = pointers.get(id);
      return pointer && !is.has(path) && (was.has(path) || changed.has(path))
        ? [{ path, mode, ...pointer }]
        : [];
    },
  );
}

/**
 * Makes a box's work fit to be committed. A file is a pointer if it is under a Git LFS pattern, and only then. What
 * would break every clone is undone and named: a pointer to nothing, and a submodule at a commit that its remote does not have.
 */
export async function settleWork(
  mirror: Mirror,
  remote: Remote,
  { base, commit, work }: { base: string; commit: string; work: string },
): Promise<{ content: string; omissions: Omission[] }> {
  const submodules = await submodulesOf(mirror, work);
  const hasLfs = (await usesLfs(mirror, work)) || (await usesLfs(mirror, commit));
  if (submodules.length === 0 && !hasLfs) return { content: work, omissions: [] };
  const undo = await undoing(mirror, commit, work);
  const [before, after] = [await filesUnderLfs(mirror, commit), await filesUnderLfs(mirror, work)];
  const edits = await storeInLfs(mirror, toStore(before, after, undo));
  const omissions: Omission[] = [];
  const leaveOut = (path: string, ending: string, reason: string): void => {
    edits.set(path, undo.get(path) ?? null);
    omissions.push({ path: path + ending, reason });
  };

  const pointers = after.flatMap(({ path, pointer }) =>
    pointer && undo.has(path) ? [{ path, ...pointer }] : [],
  );
  const freed = await freedFromLfs(mirror, work, before, after, undo);
  const { missing } = await fetchObjects(mirror, remote, { remote, trusted: base }, [...pointers, ...freed]);
  for (const { path } of missing) if (undo.has(path)) leaveOut(path, "", leftOut.noContent);
  const held = await heldObjects(mirror);
  for (const { path, mode, oid } of freed) {
    const object = held.get(oid);
    if (object) edits.set(path, { path, mode, id: object.blob, bytes: object.size });
  }
  // The mirror may have an object from a submodule or from another job, and the server then lacks it.
  const known = new Set(
    [...before, ...(await filesUnderLfs(mirror, base))].map(({ pointer }) => pointer?.oid),
  );
  const borrowed = pointers.flatMap(({ oid }) => (known.has(oid) ? [] : (held.get(oid) ?? [])));
  await mirror.setRefs(new Map(borrowed.map(({ oid, blob }) => [lfsRef("made", oid), blob])));

  const onBase = await submodulesOf(mirror, base);
  const moved = submodules.filter((it) => undo.get(it.path) && !it.skipped && counterpartOf(it, onBase));
  if (moved.length > 0) {
    const reached = new Set(
      (await Gathering.of(mirror, remote, base, work)).checkouts.map(({ path }) => path),
    );
    for (const { path } of moved) if (!reached.has(path)) leaveOut(path, "/", leftOut.unpublished);
  }
  return {
    content: edits.size > 0 ? await commitEdits(mirror, work, edits, "Work from a box") : work,
    omissions,
  };
}
