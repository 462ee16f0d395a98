import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { git, gitOrNull } from "./run.ts";

/** A bare repository has no index. `work` gets the environment for a throwaway one that holds `commit`. */
export async function withIndex<T>(
  dir: string,
  commit: string,
  work: (env: Record<string, string>) => Promise<T>,
): Promise<T> {
  const scratch = await mkdtemp(join(dir, "index-"));
  const env = { GIT_INDEX_FILE: join(scratch, "index") };
  try {
    await git(dir, ["read-tree", commit], { env });
    return await work(env);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Lists the paths for which the .gitattributes of `commit` set a filter, such as git-crypt or LFS. */
export async function filteredPaths(
  dir: string,
  commit: string,
  paths: string[],
): Promise<{ path: string; filter: string }[]> {
  if (paths.length === 0) return [];
  if ((await gitOrNull(dir, ["grep", "-q", "filter=", commit, "--", "*.gitattributes"])) === null) return [];
  const input = paths.map((path) => `${path}\0`).join("");
  const listing = await withIndex(dir, commit, (env) =>
    git(dir, ["check-attr", "--cached", "-z", "--stdin", "filter"], { env, input }),
  );
  const fields = listing.split("\0");
  return paths
    .map((path, index) => ({ path, filter: fields[index * 3 + 2] ?? "" }))
    .filter(({ filter }) => filter !== "unspecified" && filter !== "unset");
}
