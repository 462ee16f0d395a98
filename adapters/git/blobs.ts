import type { Mirror } from "./mirror.ts";
import { findObjects } from "./objects.ts";

/** Maps each path that leads to a file of the commit, also through symbolic links, to its blob's id. */
export async function blobsAt(
  { dir }: Mirror,
  commit: string,
  paths: string[],
): Promise<Map<string, string>> {
  const found = await findObjects(
    dir,
    paths.map((path) => `${commit}:${path}`),
  );
  return new Map(
    paths.flatMap((path, at) => (found[at]?.type === "blob" ? [[path, found[at].id] as const] : [])),
  );
}
