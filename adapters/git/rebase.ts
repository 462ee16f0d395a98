import { commitTree, mergeCommits, signed, stampOf } from "./commits.ts";
import type { Committer } from "./committer.ts";
import type { Mirror } from "./mirror.ts";
import { idsOf, readObjects } from "./objects.ts";
import { git } from "./run.ts";

/** `commit` once more, with this tree and parent. Its author and message keep their bytes. */
async function copyOf(
  { dir }: Mirror,
  commit: string,
  content: string,
  parent: string,
  by: Committer,
): Promise<string> {
  const object = Buffer.concat(await readObjects(dir, [commit])).toString("latin1");
  const end = object.indexOf("\n\n");
  const header = (name: string): string[] => object.slice(0, end).match(new RegExp(`^${name} .*`, "m")) ?? [];
  const committer = `committer ${stampOf(by)}`;
  const headers = [
    `tree ${await idsOf(dir, [`${content}^{tree}`])}`,
    `parent ${parent}`,
    ...header("author"),
    Buffer.from(committer).toString("latin1"),
    ...header("encoding"),
  ];
  return signed(dir, Buffer.from(headers.join("\n") + object.slice(end), "latin1"), by);
}

/**
 * Puts the commits of `head`, which contains `base`, in a line on top of `base`. The result has the very tree of `head`.
 * From the first commit that conflicts, what is left becomes one commit with `message`, as does what only a merge changed.
 */
export async function rebase(
  mirror: Mirror,
  base: string,
  head: string,
  message: string,
  by: Committer,
): Promise<string> {
  const { dir } = mirror;
  const listing = await git(dir, ["rev-list", "--reverse", "--topo-order", "--parents", `${base}..${head}`]);
  let tip = base;
  for (const [commit = "", parent, otherParent] of listing.split("\n").map((line) => line.split(" "))) {
    if (!parent || otherParent) continue;
    if (parent === tip) {
      tip = commit;
      continue;
    }
    // With this parent, the merge takes only the commit's own change.
    const onto = await commitTree(dir, tip, [parent], "A trial");
    const picked = await mergeCommits(mirror, onto, commit);
    if (picked.conflicts.length > 0) break;
    if (!(await mirror.sameTree(picked.commit, tip)))
      tip = await copyOf(mirror, commit, picked.commit, tip, by);
  }
  return tip !== base && (await mirror.sameTree(tip, head)) ? tip : commitTree(dir, head, [tip], message, by);
}
