import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { FileChange } from "../../core/ports/forge.ts";
import { commitFile } from "../git/commit-file.ts";
import { commitTree } from "../git/commits.ts";
import { GitFailure, git, gitOrNull } from "../git/run.ts";

// A repository on this machine that somebody works in.

const asUser = { asUser: true };

export const hasWorkingTree = (repo: string): boolean =>
  isAbsolute(repo) && (existsSync(join(repo, ".git")) || repo === join(dirname(repo), ".git"));

/** The branch that the repository's own upstream has as its default. */
export async function upstreamDefault(repo: string): Promise<string | null> {
  const ref = await gitOrNull(repo, ["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"], asUser);
  return ref?.replace("refs/remotes/origin/", "") ?? null;
}

/** The folder that has this branch checked out, if one has. */
export async function checkoutOf(repo: string, branch: string): Promise<string | null> {
  if (!isAbsolute(repo)) return null;
  const listing = await git(repo, ["worktree", "list", "--porcelain", "-z"], asUser);
  const fields = listing.split("\0\0").map((worktree) => worktree.split("\0"));
  return (
    fields.find((it) => it.includes(`branch refs/heads/${branch}`))?.[0]?.replace("worktree ", "") ?? null
  );
}

/** Moves a checked-out branch the way its owner would: git refuses where that would touch uncommitted work. */
async function advance(
  folder: string,
  base: string,
  makeCommit: () => Promise<string>,
  refusal: { what: string; remedy: string },
): Promise<boolean> {
  if ((await git(folder, ["rev-parse", "HEAD"], asUser)) !== base) return false;
  const commit = await makeCommit();
  try {
    const careful = [
      "--ff-only",
      "--no-autostash",
      "--no-overwrite-ignore",
      "--no-squash",
      "--no-verify-signatures",
    ];
    await git(folder, ["merge", "--quiet", ...careful, commit], asUser);
    return true;
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    if ((await git(folder, ["rev-parse", "HEAD"], asUser)) !== base) return false;
    throw new Refusal(
      "conflict",
      `The ${refusal.what} was not made, and ${folder} is as it was. Git says:\n${error.words}`,
      refusal.remedy,
    );
  }
}

export const mergeInCheckout = (
  folder: string,
  base: string,
  head: string,
  message: string,
): Promise<boolean> =>
  advance(folder, base, () => commitTree(folder, head, [base, head], message), {
    what: "merge",
    remedy: "Commit or stash that work, or check out another branch there, then resume.",
  });

export const commitInCheckout = (folder: string, base: string, change: FileChange): Promise<boolean> =>
  advance(folder, base, () => commitFile(folder, base, change), {
    what: "commit",
    remedy: "Commit that work yourself, or move it out of the way and try again.",
  });
