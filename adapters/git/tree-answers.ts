import { LRUCache } from "lru-cache";
import { idsOf } from "./objects.ts";
import { git, gitOrNull } from "./run.ts";

// A tree never changes, and a box's work, the commit that is made of it and the merge that lands it all have the same.

const answers = new LRUCache<string, string>({
  max: 500,
  maxSize: 8 * 1024 * 1024,
  sizeCalculation: (text, key) => text.length + key.length,
});

async function aboutTree(
  dir: string,
  commit: string,
  question: string,
  ask: (tree: string) => Promise<string>,
): Promise<string> {
  const [tree = ""] = await idsOf(dir, [`${commit}^{tree}`]);
  const key = `${tree} ${question}`;
  const answer = answers.get(key) ?? (await ask(tree));
  answers.set(key, answer);
  return answer;
}

/** What `ls-tree -r -z` prints with these further options. */
export const listTree = (dir: string, commit: string, ...options: string[]): Promise<string> =>
  aboutTree(dir, commit, `list ${options}`, (tree) => git(dir, ["ls-tree", "-r", "-z", ...options, tree]));

/** The commit's .gitattributes files that have one of these texts in them. */
export async function attributeFilesWith(dir: string, commit: string, texts: string[]): Promise<string[]> {
  const patterns = texts.flatMap((text) => ["-e", text]);
  const found = await aboutTree(
    dir,
    commit,
    `attributes ${texts}`,
    async (tree) =>
      (await gitOrNull(dir, ["grep", "-lzF", ...patterns, tree, "--", ":(glob)**/.gitattributes"])) ?? "",
  );
  return found.split("\0").flatMap((name) => name.slice(name.indexOf(":") + 1) || []);
}
