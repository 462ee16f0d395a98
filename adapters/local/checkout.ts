import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { Refusal } from "../../core/contracts/refusal.ts";
import { usesLfs } from "../git/clone/lfs-objects.ts";
import { lines } from "../git/history.ts";
import type { Mirror } from "../git/mirror.ts";
import { GitFailure, git, gitOrNull, gitStream } from "../git/run.ts";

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

/** A merge stops halfway if a file's filter fails, as Git LFS's does for an object that it cannot get. So they are tried first. */
async function tryFilters(folder: string, { what, base, commit }: Advance): Promise<void> {
  const changes = await git(folder, ["diff-tree", "-r", "-z", "--no-renames", base, commit], asUser);
  const files = [...changes.matchAll(/:\d+ 100\d+ \w+ (\w+) \w\0([^\0\n]+)\0/g)];
  const input = files.map(([, blob, path]) => `${blob} ${path}\n`).join("");
  try {
    await finished(
      Readable.from(gitStream(folder, ["cat-file", "--batch", "--filters"], { ...asUser, input })).resume(),
    );
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    throw new Refusal(
      "conflict",
      `The ${what} was not made, since a file could not be checked out in ${folder}. Git says:\n${error.words}`,
      "Give that clone the file's Git LFS object or its filter, or check out another branch there. Then try again.",
    );
  }
}

/** Moves a checked-out branch the way its owner would: git refuses where that would touch uncommitted work. */
export async function advanceCheckout(mirror: Mirror, folder: string, advance: Advance): Promise<boolean> {
  const { what, base, commit, known } = advance;
  if ((await git(folder, ["rev-parse", "HEAD"], asUser)) !== base) return false;
  const input = lines([commit, `^${base}`, `^${known}`]);
  const pack = gitStream(mirror.dir, ["pack-objects", "--quiet", "--revs", "--stdout"], { input });
  await git(folder, ["unpack-objects", "-q"], { ...asUser, input: pack });
  if (await usesLfs(mirror, commit)) await tryFilters(folder, advance);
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
