import { Refusal } from "../../core/contracts/refusal.ts";
import type { FileChange } from "../../core/ports/forge.ts";
import { commitTree } from "./commits.ts";
import type { Committer } from "./committer.ts";
import { git, gitBytes } from "./run.ts";

/** Names are handled as bytes, since a repository's file names need not be UTF-8. */
async function treeWith(
  dir: string,
  tree: string | null,
  [name, ...rest]: string[],
  blob: string,
): Promise<string> {
  const listing = tree ? await gitBytes(dir, ["ls-tree", "--full-tree", "-z", tree]) : Buffer.alloc(0);
  const entries = listing.toString("latin1").split("\0").filter(Boolean);
  const old = entries.find((entry) => entry.slice(entry.indexOf("\t") + 1) === name);
  const [, type, id = null] = old?.split(/[ \t]/) ?? [];
  const isFolder = rest.length > 0;
  if (old && (type === "tree") !== isFolder) {
    const wanted = isFolder ? "folder" : "file";
    throw new Refusal(
      "conflict",
      `${name} in the repository is not a ${wanted}.`,
      "Rename or remove it there.",
    );
  }
  const entry = isFolder ? `040000 tree ${await treeWith(dir, id, rest, blob)}` : `100644 blob ${blob}`;
  const all = [...entries.filter((it) => it !== old), `${entry}\t${name}`];
  return git(dir, ["mktree", "-z"], { input: Buffer.from(`${all.join("\0")}\0`, "latin1") });
}

/** Makes a commit on `parent` that writes one file. It touches no index, working tree or ref. */
export async function commitFile(
  dir: string,
  parent: string,
  { path, text, message }: FileChange,
  by?: Committer,
): Promise<string> {
  const blob = await git(dir, ["hash-object", "-w", "--stdin"], { input: text });
  return commitTree(dir, await treeWith(dir, parent, path.split("/"), blob), [parent], message, by);
}
