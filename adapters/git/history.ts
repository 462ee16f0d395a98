import type { Commit } from "../../core/contracts/releases/environments.ts";
import { CARD_LINE, cardsIn } from "../../core/formats/commit-message.ts";
import { AUTHORITY_LINE } from "../../core/policy/merging/last-look.ts";
import type { Mirror } from "./mirror.ts";
import { git } from "./run.ts";

const between = (without: string | undefined, tip: string): string[] => [
  tip,
  ...(without ? [`^${without}`] : []),
];

const range = (tip: string, without: string | undefined): string[] => [
  "--no-merges",
  ...between(without, tip),
];

async function listed({ dir }: Mirror, args: string[]): Promise<Commit[]> {
  const text = await git(dir, ["rev-list", "--no-commit-header", "--format=%H %s", ...args, "--"]);
  return [...text.matchAll(/^(\w{40}) ?([^\n]{0,300})/gm)].map(([, commit = "", subject = ""]) => ({
    commit,
    subject,
  }));
}

export const subjectOf = async (mirror: Mirror, commit: string): Promise<string> =>
  (await listed(mirror, ["--max-count=1", commit]))[0]?.subject ?? "";

/** The newest commits that `tip` has and `without` lacks. Merges are left out here and in the count. */
export const commitsBetween = (
  mirror: Mirror,
  without: string | undefined,
  tip: string,
  limit: number,
): Promise<Commit[]> => listed(mirror, [`--max-count=${limit}`, ...range(tip, without)]);

export const countBetween = async (
  { dir }: Mirror,
  without: string | undefined,
  tip: string,
): Promise<number> => Number(await git(dir, ["rev-list", "--count", ...range(tip, without), "--"]));

/** The commits that `tip` has by its first parents and `without` lacks, oldest first. */
export const ownLineBetween = async (mirror: Mirror, without: string, tip: string): Promise<string[]> =>
  (await listed(mirror, ["--first-parent", "--reverse", ...between(without, tip)])).map(
    ({ commit }) => commit,
  );

/** Formats revisions for `--stdin`. */
export const lines = (revisions: string[]): string => `${revisions.join("\n")}\n`;

/** Which of `commits` are in the history of any of `tips`. All of them have to be in the mirror. */
export async function among({ dir }: Mirror, tips: string[], commits: string[]): Promise<Set<string>> {
  if (tips.length === 0 || commits.length === 0) return new Set();
  const input = lines([...commits, ...tips.map((tip) => `^${tip}`)]);
  const outside = new Set((await git(dir, ["rev-list", "--stdin"], { input })).split("\n"));
  return new Set(commits.filter((commit) => !outside.has(commit)));
}

/** Finds the lines of commit messages that match `line`, and returns each one's commit and first capture group. */
export async function mentions(
  { dir }: Mirror,
  args: string[],
  revisions: string[],
  line: RegExp,
): Promise<[string, string][]> {
  const log = await git(dir, ["log", "-z", "--format=%H%n%B", ...args, "--stdin"], {
    input: lines(revisions),
  });
  return log
    .split("\0")
    .flatMap((entry) =>
      [...entry.matchAll(line)].map(([, found = ""]): [string, string] => [entry.slice(0, 40), found]),
    );
}

/** Maps each of these commits that the factory made to its card. */
export async function cardsOf(mirror: Mirror, commits: string[]): Promise<Map<string, number>> {
  if (commits.length === 0) return new Map();
  const found = await mentions(mirror, ["--no-walk"], commits, CARD_LINE);
  return new Map(found.map(([commit, card]) => [commit, Number(card)]));
}

/** Every commit that `tip` has and `without` lacks, each after its parents. */
export async function idsBetween(
  { dir }: Mirror,
  without: string | undefined,
  tip: string,
): Promise<{ commit: string; parents: string[] }[]> {
  const text = await git(dir, [
    "rev-list",
    "--topo-order",
    "--reverse",
    "--parents",
    ...between(without, tip),
    "--",
  ]);
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => ({ commit: line.slice(0, 40), parents: line.split(" ").slice(1) }));
}

/** Maps each of those commits that names a card to that card. */
export async function cardsBetween(
  mirror: Mirror,
  without: string | undefined,
  tip: string,
): Promise<Map<string, number>> {
  const found = await mentions(mirror, ["--grep=^BeeverForge"], between(without, tip), CARD_LINE);
  // A message may hold any number, and a card's is a 32-bit one.
  return new Map(
    found.filter(([, card]) => card.length < 10).map(([commit, card]) => [commit, Number(card)]),
  );
}

/** These commits with their subjects, in the same order. */
export const commitsNamed = async (mirror: Mirror, commits: string[]): Promise<Commit[]> =>
  commits.length === 0 ? [] : listed(mirror, ["--no-walk=unsorted", ...commits]);

/** A card, and the commit that it landed as. */
export interface Landing {
  id: number;
  commit: string;
}

/**
 * A rebase lands a card as several commits, each of which names the card. For such a card, this maps its last commit to
 * the commit before its first. `bound` is an option of `git log` that limits the search.
 */
export async function rebasedOnto(
  { dir }: Mirror,
  cards: Landing[],
  bound: string,
): Promise<Map<string, string>> {
  const args = ["log", "--first-parent", "-z", "--format=%H %P%n%B", bound, "--stdin"];
  const log = await git(dir, args, { input: lines(cards.map(({ commit }) => commit)) });
  const entries = new Map(log.split("\0").map((entry) => [entry.slice(0, 40), entry]));
  const parentOf = (commit: string): string => /^\w+ (\w+)/.exec(entries.get(commit) ?? "")?.[1] ?? "";
  // A squash names the card too, and is the landing of one of its earlier jobs.
  const isOf = (id: number, entry = ""): boolean =>
    cardsIn(entry).includes(id) && !AUTHORITY_LINE.test(entry);
  const starts = new Map<string, string>();
  for (const { id, commit } of cards) {
    let start = parentOf(commit);
    while (isOf(id, entries.get(start))) start = parentOf(start);
    if (start && start !== parentOf(commit)) starts.set(commit, start);
  }
  return starts;
}
