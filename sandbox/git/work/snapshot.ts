import { Refusal } from "../../../core/contracts/refusal.ts";
import {
  absent,
  asIndexInfo,
  asNames,
  type Change,
  changesIn,
  type Entry,
  GITLINK,
  isAbsent,
  namesIn,
  sameEntry,
} from "./entries.ts";
import { isShortage, type View } from "./view.ts";

// This is `git add -A` in plumbing commands. The real one would run `git status` in submodules, with their config.

interface Indexed extends Entry {
  path: string;
  /** As in `git ls-files -v`: M is unmerged, S is skip-worktree, and lower case is assume-unchanged. */
  tag: string;
}

export interface Listing {
  /** Null if the repository has no commit. */
  head: string | null;
  index: Indexed[];
  /** The differences from the index to the disk. */
  modified: Change[];
  /** A name that ends in a slash is a repository. */
  untracked: string[];
  /** An ignored folder is one entry, without its files. */
  ignored: string[];
  unreadable: string[];
}

const MOST_REFUSALS = 50;

export const listingScripts = {
  head: "git rev-parse -q --verify HEAD^{commit} || :",
  deleted: `git diff-files -z --name-only --diff-filter=D --ignore-submodules=dirty >"$GIT_DIR/list"
[ ! -s "$GIT_DIR/list" ] || git update-index -z --force-remove --stdin <"$GIT_DIR/list"`,
  status: `git status -z --porcelain --no-renames --untracked-files=all --ignored=matching --ignore-submodules=all 2>"$GIT_DIR/warnings" ||
{ cat "$GIT_DIR/warnings" >&2; exit 128; }`,
  warnings: '[ ! -s "$GIT_DIR/warnings" ] || cat "$GIT_DIR/warnings"',
  index: "git ls-files -z --stage -v",
  modified: "git diff-files -z --ignore-submodules=dirty",
};

const indexIn = (listing: string): Indexed[] =>
  [...listing.matchAll(/(\S) (\d+) (\w+) \d\t([^\0]+)\0/g)].map(
    ([, tag = "", mode = "", id = "", path = ""]) => ({ tag, mode, id, path }),
  );

export function listingOf(answers: Record<keyof typeof listingScripts, string>): Listing {
  const marked = (mark: string): string[] =>
    namesIn(answers.status).flatMap((line) => (line.startsWith(mark) ? [line.slice(3)] : []));
  return {
    head: answers.head.trim() || null,
    index: indexIn(answers.index),
    modified: changesIn(answers.modified),
    untracked: marked("??"),
    ignored: marked("!!"),
    unreadable: [...answers.warnings.matchAll(/could not open directory '(.*)'/g)].map(
      ([, path = ""]) => path,
    ),
  };
}

/** Opens a view of a submodule or another working tree, and lists it. */
export const openAndList = async (view: View, withAgentsGit: boolean): Promise<Listing> =>
  listingOf(await view.ask({ opening: view.opening(withAgentsGit), ...listingScripts }));

export const gitlinksIn = ({ index }: Listing): string[] =>
  index.flatMap(({ mode, path }) => (mode === GITLINK ? [`${path}/`] : []));

export const repositoriesIn = ({ untracked, modified }: Listing): string[] => [
  ...untracked.filter((path) => path.endsWith("/")),
  ...modified.flatMap(({ path, from, to }) =>
    to.mode === GITLINK && from.mode !== GITLINK ? [`${path}/`] : [],
  ),
];

/** Removes these paths from the listing and from the view's index. */
export async function without(
  view: View,
  listing: Listing,
  goes: (path: string) => boolean,
): Promise<Listing> {
  const removed = listing.index.filter(({ path }) => goes(path)).map(({ path }) => ({ path, to: absent }));
  if (removed.length > 0) await view.run("git update-index -z --index-info", asIndexInfo(removed));
  return {
    ...listing,
    index: listing.index.filter(({ path }) => !goes(path)),
    modified: listing.modified.filter(({ path }) => !goes(path)),
    untracked: listing.untracked.filter((path) => !goes(path)),
  };
}

/**
 * Adds what is listed to the view's index, except for untracked repositories. Returns the tree, and the paths that git
 * refused. `more` runs afterwards, with the tree in `$tree`.
 */
export async function addAll<K extends string = never>(
  view: View,
  { modified, untracked }: Listing,
  more = {} as Record<K, string>,
): Promise<{ tree: string; refused: string[]; answers: Record<K, string> }> {
  const paths = new Set([
    ...modified.map(({ path }) => path),
    ...untracked.filter((path) => !path.endsWith("/")),
  ]);
  const refused: string[] = [];
  for (;;) {
    const answers = await view.ask(
      {
        said: "git update-index -z --add --remove --replace --stdin 2>&1 || printf '\\0'",
        tree: 'tree=$(git write-tree); printf %s "$tree"',
        ...more,
      },
      asNames([...paths]),
    );
    const { said, tree } = answers;
    if (!said.endsWith("\0")) {
      const invalid = [...said.matchAll(/^Ignoring path (.*)$/gm)].map(([, path = ""]) => path);
      return { tree, refused: [...refused, ...invalid], answers };
    }
    if (isShortage(said)) {
      throw new Refusal(
        "unavailable",
        `Git could not add the box's files: ${said}`,
        "Make room, then try again.",
      );
    }
    const path = /fatal: Unable to process path ([^\0]*)\n\0$/.exec(said)?.[1] ?? "";
    if (!paths.delete(path) || refused.push(path) > MOST_REFUSALS) {
      throw new Refusal(
        "conflict",
        `Git could not add the box's files: ${said.slice(-2000, -1)}`,
        "Run the pass again.",
      );
    }
  }
}

/** Finds changes on disk to files that are marked assume-unchanged or skip-worktree. */
export async function overlookedIn(view: View, { index }: Listing): Promise<Change[]> {
  const flagged = index.filter(({ tag, mode }) => /[Sa-z]/.test(tag) && mode !== GITLINK);
  if (flagged.length === 0) return [];
  const { onDisk } = await view.ask(
    {
      onDisk: `export GIT_INDEX_FILE="$GIT_DIR/unflagged"
git update-index -z --index-info
git diff-files -z --name-only --diff-filter=D | git update-index -z --force-remove --stdin
git ls-files -z | git update-index -z --stdin
git ls-files -z --stage -v`,
    },
    asIndexInfo(flagged.map((entry) => ({ path: entry.path, to: entry }))),
  );
  const found = new Map(indexIn(onDisk).map((entry): [string, Entry] => [entry.path, entry]));
  return flagged.flatMap(({ path, tag, mode, id }) => {
    const to = found.get(path) ?? absent;
    // A sparse checkout leaves such files off the disk.
    const sparse = isAbsent(to) && tag.toUpperCase() === "S";
    return sparse || sameEntry(to, { mode, id }) ? [] : [{ path, from: { mode, id }, to }];
  });
}
