import { limits } from "../../../core/contracts/limits.ts";
import { type Change, foldersOf, isFile, linesIn, namesIn } from "./entries.ts";
import type { View } from "./view.ts";

const LARGE_BYTES = 1024 * 1024;

/**
 * Chooses what to leave out of work that is too large, so that the rest is kept: each file and new folder over 1 MB,
 * and then the largest of the others until half of the limit is free.
 */
export async function findOversized(view: View, commit: string, changes: Change[]): Promise<Set<string>> {
  const files = changes.filter(({ to }) => isFile(to));
  const answers = await view.ask(
    {
      sizes: "git cat-file --batch-check='%(objectsize)'",
      folders: `git ls-tree -r -d -z --name-only ${commit}`,
    },
    files.map(({ to }) => to.id).join("\n"),
  );
  const sizes = linesIn(answers.sizes).map(Number);
  const old = new Set(namesIn(answers.folders).map((folder) => `${folder}/`));
  const sized = files.map(({ path }, at) => {
    const size = sizes[at] ?? 0;
    return { path, size, folders: size > LARGE_BYTES ? [] : foldersOf(path).filter((it) => !old.has(it)) };
  });
  const add = (totals: Map<string, number>, key: string, size: number): void =>
    void totals.set(key, (totals.get(key) ?? 0) + size);

  const inFolder = new Map<string, number>();
  for (const { size, folders } of sized) for (const folder of folders) add(inFolder, folder, size);
  // Each file counts under its innermost large folder, so `app/node_modules/` goes and the rest of `app/` stays.
  const parts = new Map<string, number>();
  for (const { path, size, folders } of sized) {
    const large = folders.filter((folder) => (inFolder.get(folder) ?? 0) > LARGE_BYTES);
    add(parts, large.at(-1) ?? path, size);
  }
  let rest = sizes.reduce((sum, size) => sum + size, 0);
  const oversized = new Set<string>();
  for (const [part, size] of [...parts].sort(([, a], [, b]) => b - a)) {
    if (size <= LARGE_BYTES && rest <= limits.workBytes / 2) break;
    oversized.add(part);
    rest -= size;
  }
  return oversized;
}
