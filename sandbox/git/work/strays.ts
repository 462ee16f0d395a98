import {
  absent,
  byPath,
  type Change,
  changesIn,
  diff,
  type Entry,
  isAbsent,
  linesIn,
  namesIn,
  placeOf,
  readable,
  sameEntry,
} from "./entries.ts";
import type { Preparation } from "./preparation.ts";
import { addAll, openAndList } from "./snapshot.ts";
import { orDiskAlone, type View } from "./view.ts";

// Stray work is in git but not in the workspace's files, such as a stash or another branch. What was thrown away on
// purpose, by a reset or by deleting a branch or a stash, is not looked for.

export interface Stray {
  /** A phrase for messages, such as "in a stash". */
  where: string;
  /** The changes that the workspace lacks, each with what the workspace has at that path. */
  changes: (Change & { now: Entry })[];
}

/** How many places one script asks about. */
const BATCH = 100;

export const referenceScripts = {
  refs: "git for-each-ref --sort=-committerdate --format='%(objectname) %(refname)' refs/heads refs/tags",
  stashes: `[ ! -f "$GIT_DIR/theirs/logs/refs/stash" ] || cut -d ' ' -f 2 "$GIT_DIR/theirs/logs/refs/stash"
for file in rebase-merge/autostash rebase-apply/autostash MERGE_AUTOSTASH; do
  [ ! -f "$GIT_DIR/theirs/$file" ] || cat "$GIT_DIR/theirs/$file"
done`,
};

export const strayScripts = {
  ...referenceScripts,
  moves: '[ ! -f "$GIT_DIR/theirs/logs/HEAD" ] || cat "$GIT_DIR/theirs/logs/HEAD"',
  here: "pwd -P",
  worktrees: String.raw`for file in "$GIT_DIR"/theirs/worktrees/*/gitdir; do
  [ ! -f "$file" ] || (cd -P "$(dirname "$file")" && cd "$(dirname "$(cat gitdir)")" && printf '%s/\0' "$(pwd -P)") 2>/dev/null || :
done`,
};

type Answers = Record<keyof typeof strayScripts, string>;

/** The repository's other working trees. Those inside the workspace are given by their path in it. */
export function worktreesIn({ worktrees, here }: Answers): string[] {
  const root = `${here.slice(0, -1)}/`;
  return namesIn(worktrees)
    .map((folder) => (folder.startsWith(root) ? folder.slice(root.length) : folder))
    .filter(Boolean);
}

interface WorkspaceState {
  /** The workspace's commit, the box's commit, and the tree of the workspace's files. */
  head: string;
  commit: string;
  tree: string;
  preparation: Preparation;
  setup: Change[];
}

/** Each place that may hold work, with the script that lists its changes. */
async function placesIn(
  view: View,
  answers: Answers,
  { head, commit, preparation }: WorkspaceState,
): Promise<{ where: string; script: string }[]> {
  const since = (tip: string, tree = tip): string =>
    diff(`"$(git merge-base ${tip} ${head} 2>/dev/null || echo ${commit})"`, tree);
  const unlessFetched = (tip: string): string =>
    `if [ -n "$(git rev-list -1 ${tip} --not --remotes 2>/dev/null)" ]; then ${since(tip)}; fi`;
  const places: { where: string; script: string }[] = [];

  for (const line of linesIn(answers.refs)) {
    const [, tip = "", kind, name = ""] = /^(\w+) refs\/(\w+)\/(.*)$/s.exec(line) ?? [];
    // The box's own branch holds the job's earlier work, which is undone if an older commit is left checked out.
    const isOwn = kind === "heads" && name === "work";
    if (tip === head || (!isOwn && preparation.refs.includes(line))) continue;
    const where = `${kind === "heads" ? "on the branch" : "under the tag"} ${readable(name)}`;
    places.push({ where, script: isOwn ? since(tip) : unlessFetched(tip) });
  }
  for (const folder of worktreesIn(answers).filter((it) => !preparation.repositories.includes(it))) {
    const script = await orDiskAlone(async (withAgentsGit) => {
      const other = view.of(folder);
      const listing = await openAndList(other, withAgentsGit);
      return since(listing.head ?? commit, (await addAll(other, listing)).tree);
    });
    places.push({ where: "in another worktree", script });
  }
  for (const stash of linesIn(answers.stashes).reverse()) {
    if (preparation.stashes.includes(stash) || !/^\w+$/.test(stash)) continue;
    // A stash's third parent, if it has one, holds the untracked files.
    const untracked = `git diff-tree -r -z --root --no-commit-id ${stash}^3 2>/dev/null || :`;
    places.push({ where: "in a stash", script: `${diff(`${stash}^`, stash)}; ${untracked}` });
  }
  const left = answers.moves.matchAll(/^(\w{40}) (?!\1)\w{40} .*\tcheckout: moving from \1 to /gm);
  for (const tip of new Set([...left].map(([, id = ""]) => id).reverse())) {
    places.push({ where: "in a commit on no branch", script: unlessFetched(tip) });
  }
  return places;
}

/** Whether the file now has most of a change's lines, as it does when a stash was applied and then edited. */
function isCarriedOver(texts: Map<string, string>, { from, to, now }: Stray["changes"][number]): boolean {
  const [before, after, present] = [from, to, now].map((entry) => {
    const text = isAbsent(entry) ? "" : texts.get(entry.id);
    return text === undefined ? null : new Set(text.split("\n").map((line) => line.trim()));
  });
  if (!before || !after || !present || isAbsent(now) || sameEntry(from, now)) return false;
  const carried = [
    ...[...after].filter((line) => line && !before.has(line)).map((line) => present.has(line)),
    ...[...before].filter((line) => line && !after.has(line)).map((line) => !present.has(line)),
  ];
  return carried.filter(Boolean).length > carried.length / 2;
}

export async function findStrays(view: View, answers: Answers, state: WorkspaceState): Promise<Stray[]> {
  const places = await placesIn(view, answers, state);
  if (places.length === 0) return [];
  const listings: string[] = [];
  for (let at = 0; at < places.length; at += BATCH) {
    listings.push(...(await view.each(places.slice(at, at + BATCH).map(({ script }) => script))));
  }
  const { files } = await view.ask({ files: `git ls-tree -r -z ${state.tree}` });
  const present = new Map<string, Entry>();
  for (const [, mode = "", id = "", path = ""] of files.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)) {
    present.set(path, { mode, id });
  }
  const bySetup = byPath(state.setup);
  const installed = new Set([...state.preparation.ignored, ...state.preparation.repositories]);

  const strays = places.map(({ where }, at) => ({
    where,
    changes: changesIn(listings[at] ?? "")
      .map((change) => ({ ...change, now: present.get(change.path) ?? absent }))
      .filter(({ path, to, now }) => {
        const isSetups = sameEntry(to, bySetup.get(path)?.to ?? now) || placeOf(path, installed);
        return !sameEntry(to, now) && !isSetups;
      }),
  }));
  const touched = strays.flatMap(({ changes }) => changes).filter(({ from, now }) => !sameEntry(from, now));
  const texts = await view.texts(touched.flatMap(({ from, to, now }) => [from.id, to.id, now.id]));
  return strays
    .map(({ where, changes }) => ({ where, changes: changes.filter((it) => !isCarriedOver(texts, it)) }))
    .filter(({ changes }) => changes.length > 0);
}
