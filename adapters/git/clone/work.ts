import { pointerText } from "../../../core/formats/lfs-pointer.ts";
import { leftOut, type Omission } from "../../../core/formats/work-notes.ts";
import type { Edits } from "../../../core/judging/compare.ts";
import type { Remote } from "../../../core/ports/forge.ts";
import type { Mirror } from "../mirror.ts";
import { git } from "../run.ts";
import { commitEdits } from "../trees.ts";
import { Gathering } from "./gather.ts";
import { filesUnderLfs, lfsRef, pointerTo, usesLfs } from "./lfs-objects.ts";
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

/**
 * Makes a box's work fit to be committed. A changed file under a Git LFS pattern becomes a pointer. What would break
 * every clone is undone and named: a pointer to nothing, and a submodule at a commit that its remote does not have.
 */
export async function settleWork(
  mirror: Mirror,
  remote: Remote,
  { base, commit, work }: { base: string; commit: string; work: string },
): Promise<{ content: string; omissions: Omission[] }> {
  const submodules = await submodulesOf(mirror, work);
  if (submodules.length === 0 && !(await usesLfs(mirror, work))) return { content: work, omissions: [] };
  const undo = await undoing(mirror, commit, work);
  const edits: Edits = new Map();
  const omissions: Omission[] = [];
  const leaveOut = (path: string, ending: string, reason: string): void => {
    edits.set(path, undo.get(path) ?? null);
    omissions.push({ path: path + ending, reason });
  };

  const files = (await filesUnderLfs(mirror, work)).filter(({ path, bytes }) => undo.has(path) && bytes > 0);
  const made = new Map<string, string>();
  for (const file of files.filter(({ pointer }) => !pointer)) {
    const pointer = await pointerTo(mirror, file.id);
    made.set(lfsRef("made", pointer.oid), file.id);
    const id = await git(mirror.dir, ["hash-object", "-w", "--stdin"], { input: pointerText(pointer) });
    edits.set(file.path, { ...file, id });
  }
  await mirror.setRefs(made);
  const pointers = files.flatMap(({ path, pointer }) => (pointer ? [{ path, ...pointer }] : []));
  const { missing } = await fetchObjects(mirror, remote, { remote, trusted: base }, pointers);
  for (const { path } of missing) leaveOut(path, "", leftOut.noContent);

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
