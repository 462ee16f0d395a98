import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { Refusal } from "../../core/contracts/refusal.ts";
import { lines } from "../git/history.ts";
import type { Mirror } from "../git/mirror.ts";
import { GitFailure, git, gitBytes, gitOrNull } from "../git/run.ts";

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

/** What was to be made, and what to do if uncommitted work is in its way. */
const obstacles = {
  merge: "Commit or stash that work, or check out another branch there, then resume.",
  commit: "Commit that work yourself, or move it out of the way and try again.",
};

/** A commit in the mirror that follows `base`. The repository has `known` already. */
export interface Advance {
  what: keyof typeof obstacles;
  base: string;
  commit: string;
  known: string;
}

/** Moves a checked-out branch the way its owner would: git refuses where that would touch uncommitted work. */
export async function advanceCheckout(
  { dir }: Mirror,
  folder: string,
  { what, base, commit, known }: Advance,
): Promise<boolean> {
  if ((await git(folder, ["rev-parse", "HEAD"], asUser)) !== base) return false;
  const input = lines([commit, `^${base}`, `^${known}`]);
  const pack = await gitBytes(dir, ["pack-objects", "--quiet", "--revs", "--stdout"], { input });
  await git(folder, ["unpack-objects", "-q"], { ...asUser, input: pack });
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
      `The ${what} was not made, and ${folder} is as it was. Git says:\n${error.words}`,
      obstacles[what],
    );
  }
}
