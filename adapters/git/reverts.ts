import { LRUCache } from "lru-cache";
import { lines, mentions } from "./history.ts";
import type { Mirror } from "./mirror.ts";
import { git, gitBytes } from "./run.ts";

const CLOCK_SLACK_SECONDS = 7 * 86_400;
const GITS_LINE = /^This reverts commit ([0-9a-f]{7,40})\b/gm;
const UNDOING = "revert|undo|undid|(back|backs|backed)[ -]?out|(roll|rolls|rolled)[ -]?back";
const CHANGES = ["--no-renames", "--diff-merges=first-parent"];

/** A commit's change and its history never change, so no answer goes stale. */
const opposites = new LRUCache<string, string[]>({ max: 20_000 });

/** Each commit's patch id, which is the same wherever in their files the changed lines stand. */
async function patchIds(
  { dir }: Mirror,
  commits: string[],
  ...flags: string[]
): Promise<Map<string, string>> {
  const format = ["--unified=0", "--no-prefix", "--full-index", ...CHANGES, ...flags];
  const input = await gitBytes(dir, ["diff-tree", "--stdin", ...format], { input: lines(commits) });
  const ids = await git(dir, ["patch-id", "--stable"], { input });
  return new Map([...ids.matchAll(/^(\w+) (\w+)$/gm)].map(([, id = "", commit = ""]) => [commit, id]));
}

/** The earlier commits whose change is the exact opposite of this one's. */
async function findOpposites(mirror: Mirror, commit: string, maxAge: string): Promise<string[]> {
  const listing = ["diff-tree", "-r", "-z", "--name-only", "--no-commit-id", commit];
  const paths = (await git(mirror.dir, listing)).split("\0").slice(0, -1);
  if (paths.length === 0) return [];
  const format = ["--format=%x00%H", "--name-only", "--full-diff", "--full-history", ...CHANGES];
  const log = await git(mirror.dir, ["log", ...format, maxAge, `${commit}^`, "--", `:(literal)${paths[0]}`]);
  // Patches can be large, so they are read only of the commits that change as many files.
  const alike = log
    .split("\0")
    .map((entry) => entry.split("\n").filter(Boolean))
    .flatMap(([id = "", ...files]) => (files.length === paths.length ? id : []));
  if (alike.length === 0) return [];
  const undone = (await patchIds(mirror, [commit], "-R")).get(commit);
  return [...(await patchIds(mirror, alike))].flatMap(([id, patch]) => (patch === undone ? id : []));
}

/**
 * The reverts on `tips` since the oldest of `commits`: each commit, and the id of one that it undoes.
 *
 * Git's own line names that commit, but squashing or rewording loses the line. So a commit that speaks of undoing
 * something also reverts whatever it is the exact opposite of.
 */
export async function revertsSince(
  mirror: Mirror,
  commits: string[],
  tips: string[],
): Promise<[string, string][]> {
  const dates = await git(mirror.dir, ["log", "--no-walk=sorted", "--format=%ct", "--stdin"], {
    input: lines(commits),
  });
  const maxAge = `--max-age=${Math.max(0, Number(dates.split("\n").at(-1)) - CLOCK_SLACK_SECONDS)}`;
  const search = [maxAge, "--no-merges", "--extended-regexp", "--regexp-ignore-case", `--grep=${UNDOING}`];
  const [reverts, undoing] = await Promise.all([
    mentions(mirror, [maxAge, "--grep=^This reverts commit "], tips, GITS_LINE),
    git(mirror.dir, ["rev-list", ...search, "--stdin"], { input: lines(tips) }),
  ]);
  for (const commit of undoing.split("\n").filter(Boolean)) {
    const key = `${commit} ${maxAge}`;
    const undone = opposites.get(key) ?? (await findOpposites(mirror, commit, maxAge));
    opposites.set(key, undone);
    reverts.push(...undone.map((of): [string, string] => [commit, of]));
  }
  return reverts;
}
