import { gitWithAttributes } from "./attributes.ts";
import type { Mirror } from "./mirror.ts";
import { GitFailure, git } from "./run.ts";

// This file makes commits and tags without a working tree.

/** `content` is a tree, or a commit whose tree is taken. */
export function commitTree(
  dir: string,
  content: string,
  parents: string[],
  message: string,
): Promise<string> {
  const args = ["commit-tree", `${content}^{tree}`, ...parents.flatMap((parent) => ["-p", parent])];
  return git(dir, args, { input: `${message}\n` });
}

/** A merge commit. Where `conflicts` is not empty, it holds git's conflict markers. */
interface Merged {
  commit: string;
  conflicts: string[];
}

export async function mergeCommits(
  { dir }: Mirror,
  head: string,
  other: string,
  message: string,
): Promise<Merged> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", head, other];
  const output = await gitWithAttributes(dir, other, args).catch((error) => {
    if (error instanceof GitFailure && error.exitCode === 1 && error.stdout) return error.stdout;
    throw error;
  });
  const [tree = "", ...conflicts] = output.split("\0").filter(Boolean);
  return { commit: await commitTree(dir, tree, [head, other], message), conflicts };
}

/** Applies the change between `from` and `to` on top of `at`, which has `from` in its history. */
export async function replay(mirror: Mirror, at: string, from: string, to: string): Promise<Merged> {
  return mergeCommits(mirror, at, await commitTree(mirror.dir, to, [from], "The change"), "A trial");
}

/** Makes an annotated tag's object. Its ref is made only on the remote, so the mirror has no unpushed release. */
export function tagObject({ dir }: Mirror, tag: string, commit: string, message: string): Promise<string> {
  const tagger = `BeeverForge <beeverforge@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  return git(dir, ["mktag"], {
    input: `object ${commit}\ntype commit\ntag ${tag}\ntagger ${tagger}\n\n${message}\n`,
  });
}

/** Those of the candidates that `commit` has in its history, and that no other such one contains. */
export async function parentsWithin(mirror: Mirror, commit: string, candidates: string[]): Promise<string[]> {
  let parents: string[] = [];
  for (const candidate of candidates) {
    if (!(await mirror.contains(commit, candidate))) continue;
    const [earlier] = parents;
    if (earlier && (await mirror.contains(earlier, candidate))) continue;
    parents = earlier && (await mirror.contains(candidate, earlier)) ? [candidate] : [...parents, candidate];
  }
  return parents;
}
