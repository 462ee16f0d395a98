import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { git } from "./run.ts";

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
