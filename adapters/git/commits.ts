import type { Release } from "../../core/contracts/jobs/evidence.ts";
import { gitWithAttributes } from "./attributes.ts";
import type { Committer } from "./committer.ts";
import type { Mirror } from "./mirror.ts";
import { idsOf } from "./objects.ts";
import { GitFailure, git } from "./run.ts";

// This file makes commits and tags without a working tree.

/** Who and when, as an object's header has it. */
export const stampOf = ({ name, email }: Committer): string =>
  `${name} <${email}> ${Math.floor(Date.now() / 1000)} +0000`;

/** Stores a commit's object, with a signature if the committer has a key. */
export function signed(dir: string, object: Buffer, { key }: Committer): Promise<string> {
  const end = object.indexOf("\n\n");
  const header = key ? `\ngpgsig ${key.sign(object).replaceAll("\n", "\n ")}` : "";
  const input = Buffer.concat([object.subarray(0, end), Buffer.from(header), object.subarray(end)]);
  return git(dir, ["hash-object", "-t", "commit", "-w", "--stdin"], { input });
}

/** `content` is a tree, or a commit whose tree is taken. Only a commit that is never pushed goes without `by`. */
export async function commitTree(
  dir: string,
  content: string,
  parents: string[],
  message: string,
  by?: Committer,
): Promise<string> {
  const [tree, input] = [`${content}^{tree}`, `${message}\n`];
  if (!by) return git(dir, ["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])], { input });
  // commit-tree would trim a name such as "Shop Inc.", which then differs from its sign-off.
  const [treeId, ...parentIds] = await idsOf(dir, [tree, ...new Set(parents)]);
  const stamp = stampOf(by);
  const headers = [
    `tree ${treeId}`,
    ...parentIds.map((id) => `parent ${id}`),
    `author ${stamp}`,
    `committer ${stamp}`,
  ];
  return signed(dir, Buffer.from(`${headers.join("\n")}\n\n${input}`), by);
}

/** A merge commit. Where `conflicts` is not empty, it holds git's conflict markers. */
export interface Merged {
  commit: string;
  conflicts: string[];
}

async function mergeNow(dir: string, head: string, other: string): Promise<Merged> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", head, other];
  const output = await gitWithAttributes(dir, other, args).catch((error) => {
    if (error instanceof GitFailure && error.exitCode === 1 && error.stdout) return error.stdout;
    throw error;
  });
  const [tree = "", ...conflicts] = output.split("\0").filter(Boolean);
  return { commit: await commitTree(dir, tree, [head, other], "A trial"), conflicts };
}

/** The commit is only a trial, and is never pushed. */
export const mergeCommits = (mirror: Mirror, head: string, other: string): Promise<Merged> =>
  mirror.remember([head, other], "merge", () => mergeNow(mirror.dir, head, other));

/** Whether git cannot merge the two by itself. Two histories with nothing in common are not asked about. */
export const conflictsWith = async (mirror: Mirror, head: string, other: string): Promise<boolean> =>
  (await mirror.mergeBase(head, other)) !== null &&
  (await mergeCommits(mirror, head, other)).conflicts.length > 0;

/** Applies the change between `from` and `to` on top of `at`, which has `from` in its history. */
export async function replay(mirror: Mirror, at: string, from: string, to: string): Promise<Merged> {
  return mergeCommits(mirror, at, await commitTree(mirror.dir, to, [from], "The change"));
}

/** Makes an annotated tag's object. Its ref is made only on the remote, so the mirror has no unpushed release. */
export function tagObject(
  { dir }: Mirror,
  { tag, commit }: Release,
  message: string,
  by: Committer,
): Promise<string> {
  const object = `object ${commit}\ntype commit\ntag ${tag}\ntagger ${stampOf(by)}\n\n${message}\n`;
  return git(dir, ["mktag"], { input: by.key ? `${object}${by.key.sign(Buffer.from(object))}\n` : object });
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
