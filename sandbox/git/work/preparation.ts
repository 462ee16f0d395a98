import { leftOut, type Omission } from "../../../core/formats/work-notes.ts";
import { asIndexInfo, linesIn, namesIn, placeOf } from "./entries.ts";
import { inspectNested, type Nested } from "./nested.ts";
import {
  addAll,
  gitlinksIn,
  type Listing,
  listingOf,
  listingScripts,
  overlookedIn,
  repositoriesIn,
  without,
} from "./snapshot.ts";
import { referenceScripts } from "./strays.ts";
import type { View } from "./view.ts";

/** What a workspace held before its first command, none of which is a command's work. */
export interface Preparation {
  tree: string;
  /** Ignored files and folders. The file `installed` in the store lists every file inside them. */
  ignored: string[];
  /** Repositories that `setup` made. */
  repositories: string[];
  nested: Nested[];
  trackedIgnored: string[];
  /** The refs, as the lines that `referenceScripts` printed. */
  refs: string[];
  stashes: string[];
}

/** The tracked files that the repository's own rules would ignore. */
export const trackedIgnoredScript = "git ls-files -z --cached --ignored --exclude-per-directory=.gitignore";

export async function recordPreparation(view: View, withAgentsGit: boolean): Promise<void> {
  const opened = await view.ask({
    opening: view.opening(withAgentsGit),
    ...listingScripts,
    ...referenceScripts,
  });
  const listing = listingOf(opened);
  const repositories = repositoriesIn(listing);
  // Changes by `setup` are recorded even in files that it marked assume-unchanged or skip-worktree.
  const overlooked = await overlookedIn(view, listing);
  if (overlooked.length > 0) await view.run("git update-index -z --index-info", asIndexInfo(overlooked));
  const { tree, answers } = await addAll(view, listing, { trackedIgnored: trackedIgnoredScript });
  const record: Omit<Preparation, "tree"> = {
    ignored: listing.ignored,
    repositories,
    nested: await inspectNested(view, [...gitlinksIn(listing), ...repositories]),
    trackedIgnored: namesIn(answers.trackedIgnored),
    refs: linesIn(opened.refs),
    stashes: linesIn(opened.stashes),
  };
  // The tree's objects go into the store, since a command may delete `.git`.
  await view.run(
    `cat >"$store/preparation.json"
git ls-files -z --others --ignored --exclude-standard >"$store/installed"
export GIT_INDEX_FILE="$store/index"
printf '%s\\n^%s\\n' ${tree} "$(git write-tree)" |
  git pack-objects -q --revs --non-empty --window=0 "$store/objects/pack/pack" >/dev/null
echo ${tree} >"$store/prepared-tree"`,
    JSON.stringify(record),
  );
}

export const preparationScripts = (commit: string) => ({
  preparedTree: `cat "$store/prepared-tree" 2>/dev/null || git rev-parse ${commit}^{tree}`,
  preparation: 'cat "$store/preparation.json" 2>/dev/null || echo {}',
});

/** A disposable box stores no record, so every list has a default. */
export const preparationOf = (answers: { preparedTree: string; preparation: string }): Preparation => ({
  ...{ ignored: [], repositories: [], nested: [], trackedIgnored: [], refs: [], stashes: [] },
  ...JSON.parse(answers.preparation),
  tree: answers.preparedTree.trim(),
});

/**
 * Removes files that `setup` installed and git no longer ignores, for example after `.gitignore` was overwritten. New
 * files in the same folders are removed too, since they were most likely installed as well.
 */
export async function withoutInstalled(
  view: View,
  listing: Listing,
  { ignored }: Preparation,
): Promise<{ listing: Listing; omissions: Omission[] }> {
  const places = new Set(ignored);
  const exposed = [...listing.untracked, ...listing.index.map(({ path }) => path)].filter((path) =>
    placeOf(path, places),
  );
  if (exposed.length === 0) return { listing, omissions: [] };
  const answers = await view.ask({ installed: 'cat "$store/installed"', forced: trackedIgnoredScript });
  const installed = new Set(namesIn(answers.installed));
  const forced = new Set(namesIn(answers.forced));
  const bySetup = new Set(exposed.filter((path) => placeOf(path, installed)));
  const reached = new Set([...bySetup].flatMap((path) => placeOf(path, places) ?? []));
  const goes = (path: string): boolean =>
    bySetup.has(path) || (!forced.has(path) && !!placeOf(path, reached));
  return {
    listing: await without(view, listing, goes),
    omissions: [...reached].map((path) => ({ path, reason: leftOut.installed })),
  };
}
