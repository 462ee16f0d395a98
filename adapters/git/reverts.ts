import { LRUCache } from "lru-cache";
import { replay } from "./commits.ts";
import { type Footprint, footprintsOf } from "./footprints.ts";
import { type Landing, lines, mentions, rebasedOnto } from "./history.ts";
import type { Mirror } from "./mirror.ts";
import { git } from "./run.ts";

const CLOCK_SLACK_SECONDS = 7 * 86_400;
const GITS_LINE = /^This reverts commit ([0-9a-f]{7,40})\b/gm;
const WORDS = [
  "revert(s|ed|ing)?",
  "und(o|oes|oing|one|id)",
  "back(s|ed|ing)?( [a-z]+)?[ -]?outs?",
  "roll(s|ed|ing)?( [a-z]+)?[ -]?backs?",
  "re-?(appl(y|ies|ied|ying)|land(s|ed|ing)?)",
];

/** A commit, and the id of the earlier one that it is about. */
type Pair = [commit: string, of: string];

interface Reverts {
  undone: Pair[];
  /** These commits restore the whole of an earlier change. */
  redone: Pair[];
}

type Effect = keyof Reverts | "neither";

/** Commits never change, so no answer goes stale. */
const effects = new LRUCache<string, Effect>({ max: 50_000 });

/** Whether the change between `from` and `to` is already in `at`, so that applying it would change nothing. */
async function isMade(mirror: Mirror, at: string, from: string, to: string): Promise<boolean> {
  const differing = async (commit: string): Promise<string[]> =>
    (await git(mirror.dir, ["diff-tree", "-r", "--name-only", commit, to])).split("\n").filter(Boolean);
  const [changed, unlike] = await Promise.all([differing(from), differing(at).then((it) => new Set(it))]);
  // This check comes first, because a merge mistakes a deleted file for a rename if a new file resembles it.
  if (!changed.some((path) => unlike.has(path))) return true;
  const { commit, conflicts } = await replay(mirror, at, from, to);
  return conflicts.length === 0 && mirror.sameTree(commit, at);
}

/** Whether `commit` is the one that undoes the change between `start` and `of`. */
async function undoes(mirror: Mirror, commit: string, start: string, of: string): Promise<boolean> {
  const parent = `${commit}^`;
  if (!(await mirror.contains(parent, of))) return false;
  const reverted = await replay(mirror, parent, of, start);
  if (reverted.conflicts.length === 0)
    return (
      !(await mirror.sameTree(reverted.commit, parent)) && isMade(mirror, commit, parent, reverted.commit)
    );
  // The revert conflicts if the change was undone in steps. Then `commit` counts if it is the last step.
  return (await isMade(mirror, commit, of, start)) && !(await isMade(mirror, parent, of, start));
}

async function effectOn(mirror: Mirror, commit: string, start: string, of: string): Promise<Effect> {
  if (!(await mirror.contains(commit, of))) return "neither";
  if (await undoes(mirror, commit, start, of)) return "undone";
  return (await isMade(mirror, commit, start, of)) ? "redone" : "neither";
}

async function firstMergeAfter({ dir }: Mirror, commit: string, tips: string[]): Promise<string> {
  const args = [
    "rev-list",
    "--ancestry-path",
    "--merges",
    "--topo-order",
    "--reverse",
    ...tips,
    `^${commit}`,
  ];
  return (await git(dir, args)).slice(0, 40);
}

/** Returns a predicate for whether a list has any of these checksums. */
function meets(sums: number[]): (other: number[]) => boolean {
  const own = new Set(sums);
  return (other) => other.some((it) => own.has(it));
}

/** Picks the commits of `later` that may undo a change, or restore it after that. */
function suspects({ added, removed, files }: Footprint, later: [string, Footprint][]): string[] {
  const [inFiles, inAdded, inRemoved] = [meets(files), meets(added), meets(removed)];
  const hasLines = added.length + removed.length > 0;
  const takesBack = (it: Footprint): boolean =>
    hasLines ? inAdded(it.removed) || inRemoved(it.added) : inFiles(it.files);
  // Other files matter only if the change's own have been moved.
  const inPlace = later.filter(([, it]) => inFiles(it.files));
  const near = inPlace.some(([, it]) => takesBack(it)) ? inPlace : later;
  const first = near.findIndex(([, it]) => takesBack(it));
  return (first < 0 ? [] : near.slice(first))
    .filter(([, it]) => takesBack(it) || inAdded(it.added) || inRemoved(it.removed))
    .map(([commit]) => commit);
}

/** Trial merges are slow, so a change is tried only if the `later` commits together undo all of its lines. */
function pairsToTry(changes: Map<string, Footprint>, later: Map<string, Footprint>): Pair[] {
  const added = new Set([...later.values()].flatMap((it) => it.added));
  const removed = new Set([...later.values()].flatMap((it) => it.removed));
  return [...changes]
    .filter(
      ([, it]) => it.added.every((sum) => removed.has(sum)) && it.removed.every((sum) => added.has(sum)),
    )
    .flatMap(([of, change]) => {
      const others = [...later].filter(([commit]) => commit !== of);
      return suspects(change, others).map((commit): Pair => [commit, of]);
    });
}

/**
 * Finds the commits on `tips` that revert `cards`, or anything since the oldest of them. Git's line "This reverts
 * commit" names what a commit reverts, but squashing or rewording loses that line. So a commit whose message speaks of
 * undoing or reapplying is also judged by what it leaves of each card.
 */
export async function revertsSince(mirror: Mirror, cards: Landing[], tips: string[]): Promise<Reverts> {
  const commits = cards.map(({ commit }) => commit);
  const dates = await git(mirror.dir, ["log", "--no-walk=sorted", "--format=%ct", "--stdin"], {
    input: lines(commits),
  });
  const maxAge = `--max-age=${Math.max(0, Number(dates.split("\n").at(-1)) - CLOCK_SLACK_SECONDS)}`;
  const grep = [
    "--extended-regexp",
    "--regexp-ignore-case",
    `--grep=(^|[^a-z])(${WORDS.join("|")})([^a-z]|$)`,
  ];
  const [named, listed] = await Promise.all([
    mentions(mirror, [maxAge, "--grep=^This reverts commit "], tips, GITS_LINE),
    git(mirror.dir, ["rev-list", "--topo-order", "--reverse", maxAge, ...grep, "--stdin"], {
      input: lines(tips),
    }),
  ]);
  if (!listed) return { undone: [], redone: [] };
  const starts = await rebasedOnto(mirror, cards, maxAge);
  // If a card landed as several commits, a revert that names the last one undoes only that commit.
  const isPart = (id: string): boolean => [...starts.keys()].some((commit) => commit.startsWith(id));
  const found: Reverts = { undone: named.filter(([, of]) => !isPart(of)), redone: [] };
  const later = await footprintsOf(mirror, listed.split("\n"));
  async function judge(commit: string, of: string): Promise<Effect> {
    const effect =
      effects.get(commit + of) ?? (await effectOn(mirror, commit, starts.get(of) ?? `${of}^`, of));
    effects.set(commit + of, effect);
    return effect;
  }
  for (const [commit, of] of pairsToTry(await footprintsOf(mirror, commits, starts), later)) {
    const effect = await judge(commit, of);
    if (effect !== "neither") found[effect].push([commit, of]);
    // Whoever merges a revert can resolve a conflict by keeping the change.
    const merge = effect === "undone" && (await firstMergeAfter(mirror, commit, tips));
    if (merge && (await judge(merge, of)) === "redone") found.redone.push([merge, of]);
  }
  return found;
}
