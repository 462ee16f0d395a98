import { LRUCache } from "lru-cache";
import { findObjects, idsOf, readObjects } from "./objects.ts";
import { git, gitOrNull } from "./run.ts";

// A tree never changes, and a box's work, the commit that is made of it and the merge that lands it all have the same.

const ATTRIBUTES_BYTES = 256 * 1024;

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

/** The commit's .gitattributes files that may have one of these texts in them. A large one is listed unread. */
export async function attributeFilesWith(dir: string, commit: string, texts: string[]): Promise<string[]> {
  const listing = await aboutTree(dir, commit, "attributes", async (tree) => {
    const args = ["grep", "-lz", "-e", "", tree, "--", ":(glob)**/.gitattributes"];
    return ((await gitOrNull(dir, args)) ?? "").replaceAll(`${tree}:`, "");
  });
  const paths = listing.split("\0").filter(Boolean);
  const files = await findObjects(
    dir,
    paths.map((path) => `${commit}:${path}`),
  );
  const found: string[] = [];
  for (const [at, path] of paths.entries()) {
    const file = files[at];
    const [content] = file && file.bytes <= ATTRIBUTES_BYTES ? await readObjects(dir, [file.id]) : [];
    if (!content || texts.some((text) => content.includes(text))) found.push(path);
  }
  return found;
}
