import { LRUCache } from "lru-cache";
import type { Edits } from "../../core/judging/compare.ts";
import { type Entry, type ReadBlobs, Snapshot } from "../../core/judging/snapshot.ts";
import type { Sides } from "../../core/judging/test-material.ts";
import { withIndex } from "./index-file.ts";
import type { Mirror } from "./mirror.ts";
import { readObjects } from "./objects.ts";
import { git, gitOrNull } from "./run.ts";
import { listTree } from "./tree-answers.ts";

async function entriesOf(dir: string, commit: string): Promise<Entry[]> {
  const listing = await listTree(dir, commit, "-l");
  return [...listing.matchAll(/(\d+) \w+ (\w+) +([\d-]+)\t([^\0]+)\0/g)].map(
    ([, mode = "", id = "", size, path = ""]) => ({ path, mode, id, bytes: Number(size) || 0 }),
  );
}

const KEPT_UNITS = 4 * 1024 * 1024;

/** Keeps the texts that it has read last. */
function blobReader(dir: string): ReadBlobs {
  const kept = new LRUCache<string, string>({
    maxSize: KEPT_UNITS,
    sizeCalculation: (text) => text.length + 1,
  });
  return async (ids) => {
    const texts = new Map(ids.map((id) => [id, kept.get(id)]));
    const unread = [...texts.keys()].filter((id) => texts.get(id) === undefined);
    const blobs = await readObjects(dir, unread);
    for (const [index, id] of unread.entries()) {
      const text = String(blobs[index]);
      texts.set(id, text);
      kept.set(id, text);
    }
    return ids.map((id) => texts.get(id) ?? "");
  };
}

export const snapshotOf = async (
  { dir }: Mirror,
  commit: string,
  read = blobReader(dir),
): Promise<Snapshot> => Snapshot.of(await entriesOf(dir, commit), read);

export async function sidesOf(mirror: Mirror, base: string, head: string): Promise<Sides> {
  const { dir } = mirror;
  const read = blobReader(dir);
  const [before, after] = await Promise.all([snapshotOf(mirror, base, read), snapshotOf(mirror, head, read)]);
  const searches = new Map<string, Promise<string[]>>();
  async function search(texts: string[], commit: string): Promise<string[]> {
    const found = await gitOrNull(dir, ["grep", "-lzIF", ...texts.flatMap((text) => ["-e", text]), commit]);
    return (found ?? "").split("\0").flatMap((name) => name.slice(commit.length + 1) || []);
  }
  return {
    base: before,
    head: after,
    mentioning(texts, side) {
      const key = JSON.stringify([side, texts]);
      const found = searches.get(key) ?? search(texts, { base, head }[side]);
      searches.set(key, found);
      return found;
    },
  };
}

/** A commit on top of `parent` that differs from it by these edits. */
export function commitEdits({ dir }: Mirror, parent: string, edits: Edits, message: string): Promise<string> {
  return withIndex(dir, parent, async (env) => {
    let input = "";
    for (const [path, edit] of edits) {
      const entry =
        typeof edit === "string"
          ? { mode: "100644", id: await git(dir, ["hash-object", "-w", "--stdin"], { input: edit }) }
          : (edit ?? { mode: "0", id: "0".repeat(40) });
      input += `${entry.mode} ${entry.id}\t${path}\0`;
    }
    await git(dir, ["update-index", "--add", "--replace", "-z", "--index-info"], { env, input });
    return git(dir, ["commit-tree", await git(dir, ["write-tree"], { env }), "-p", parent, "-m", message]);
  });
}
