import { type BoxFile, isPlainPath } from "../../core/contracts/boxes/box.ts";
import { limits } from "../../core/contracts/limits.ts";
import type { Entry } from "../../core/judging/snapshot.ts";
import type { PassRequest } from "../../core/ports/harness.ts";
import type { Mirror } from "./mirror.ts";
import { readObjects } from "./objects.ts";
import { git } from "./run.ts";
import { snapshotOf } from "./trees.ts";

/** The files that make a skill or a subagent come before those that a skill only brings along. */
const isDefinition = (path: string): boolean => /^[^/]+\/(agents?|commands)\/|\/skill\.md$/i.test(path);

/**
 * The files that a commit has in these folders, in the folders' order. A link is followed as far as it stays in the
 * commit. Undefined if there are none.
 */
export async function setUpFiles(
  mirror: Mirror,
  commit: string,
  folders: readonly string[],
): Promise<PassRequest["setUp"]> {
  // Most repositories have none, which shows without a list of all their files.
  const tops = folders.map((folder) => folder.replace(/\/.*/, ""));
  if (tops.length === 0 || !(await git(mirror.dir, ["ls-tree", commit, "--", ...tops]))) return undefined;
  const { files } = await snapshotOf(mirror, commit);
  const found = folders.flatMap((folder) =>
    [...files].filter(([path, { mode }]) => path.startsWith(`${folder}/`) && mode.startsWith("100")),
  );
  if (found.length === 0) return undefined;

  const kept = new Set<string>();
  let room = limits.setUpBytes;
  const definitionsFirst = ([a]: [string, Entry], [b]: [string, Entry]): number =>
    Number(isDefinition(b)) - Number(isDefinition(a));
  for (const [path, { bytes }] of found.toSorted(definitionsFirst)) {
    if (kept.size >= limits.setUpFiles || bytes > room || !isPlainPath(path)) continue;
    kept.add(path);
    room -= bytes;
  }
  const taken = found.filter(([path]) => kept.has(path));
  const blobs = await readObjects(
    mirror.dir,
    taken.map(([, { id }]) => id),
  );
  const asFile = ([path, { mode }]: [string, Entry], index: number): BoxFile => ({
    path,
    base64: blobs[index]?.toString("base64") ?? "",
    executable: mode === "100755",
  });
  return { files: taken.map(asFile), leftOut: found.flatMap(([path]) => (kept.has(path) ? [] : path)) };
}
