import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { withIndex } from "./index-file.ts";
import { git } from "./run.ts";
import { attributeFilesWith } from "./tree-answers.ts";

// A bare repository has no .gitattributes on disk, so git applies none there unless it is shown them.

/** The commit's .gitattributes files that mention one of these words. The macro `binary` stands for `-diff -merge -text`. */
const filesWith = (dir: string, commit: string, words: string[]): Promise<string[]> =>
  attributeFilesWith(dir, commit, [...words, "binary"]);

export interface Attribute {
  path: string;
  name: string;
  /** `set`, `unset` or its text. */
  value: string;
}

/** What the .gitattributes of `commit` say of these attributes for these paths. */
export async function attributesOf(
  dir: string,
  commit: string,
  names: string[],
  paths: string[],
): Promise<Attribute[]> {
  if (paths.length === 0 || (await filesWith(dir, commit, names)).length === 0) return [];
  const input = paths.map((path) => `${path}\0`).join("");
  const listing = await withIndex(dir, commit, (env) =>
    git(dir, ["check-attr", "--cached", "-z", "--stdin", ...names], { env, input }),
  );
  return [...listing.matchAll(/([^\0]+)\0([^\0]+)\0([^\0]*)\0/g)]
    .map(([, path = "", name = "", value = ""]) => ({ path, name, value }))
    .filter(({ value }) => value !== "unspecified");
}

/** Runs a git command that merges files, with the merge attributes of `commit` in force. */
export async function gitWithAttributes(dir: string, commit: string, args: string[]): Promise<string> {
  const files = await filesWith(dir, commit, ["merge"]);
  if (files.length === 0) return git(dir, args);
  const tree = await mkdtemp(join(dir, "attributes-"));
  const inTree = (more: string[], env?: Record<string, string>): Promise<string> =>
    git(dir, ["-C", tree, `--git-dir=${dir}`, `--work-tree=${tree}`, ...more], { env });
  try {
    await withIndex(dir, commit, (env) => inTree(["checkout-index", "--", ...files], env));
    return await inTree(args);
  } finally {
    await rm(tree, { recursive: true, force: true });
  }
}

/** Lists the paths for which the .gitattributes of `commit` set a filter, such as git-crypt or LFS. */
export const filteredPaths = async (dir: string, commit: string, paths: string[]): Promise<Attribute[]> =>
  (await attributesOf(dir, commit, ["filter"], paths)).filter(({ value }) => value !== "unset");
