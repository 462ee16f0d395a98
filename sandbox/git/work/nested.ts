import { randomUUID } from "node:crypto";
import { leftOut, type Omission } from "../../../core/formats/work-notes.ts";
import { asIndexInfo, changesIn, GITLINK, namesIn, word } from "./entries.ts";
import { addAll, gitlinksIn, type Listing, openAndList, repositoriesIn } from "./snapshot.ts";
import { orDiskAlone, type View } from "./view.ts";

// This file handles submodules, and other repositories inside the workspace.

const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

export interface Nested {
  folder: string;
  head: string | null;
  /** The id of a tree with the repository's files as they are on disk. */
  tree: string;
  uncommitted: boolean;
  /** True if the repository's commit is on none of its remotes. */
  unpublished: boolean;
}

async function inspect(view: View, folder: string, withAgentsGit: boolean): Promise<Nested[]> {
  const inner = view.of(folder);
  const listing = await openAndList(inner, withAgentsGit);
  const { head } = listing;
  const { tree, answers } = await addAll(inner, listing, {
    committed: head ? `git rev-parse ${head}^{tree}` : `echo ${EMPTY_TREE}`,
    unpublished: head ? `git rev-list -1 ${head} --not --remotes --tags` : ":",
  });
  const deeper = await inspectNested(inner, [...gitlinksIn(listing), ...repositoriesIn(listing)]);
  return [
    {
      folder,
      head,
      tree,
      uncommitted: tree !== answers.committed.trim(),
      unpublished: answers.unpublished !== "",
    },
    ...deeper.map((it) => ({ ...it, folder: folder + it.folder })),
  ];
}

/** Reads the state of each of these folders that is not empty, and of the repositories inside them. */
export async function inspectNested(view: View, folders: string[]): Promise<Nested[]> {
  const contents = await view.each(folders.map((folder) => `ls -A ${word(`./${folder}`)} 2>/dev/null || :`));
  const found: Nested[] = [];
  for (const folder of folders.filter((_, at) => contents[at])) {
    found.push(...(await orDiskAlone((withAgentsGit) => inspect(view, folder, withAgentsGit))));
  }
  return found;
}

/** Lists what commands changed inside nested repositories. A commit holds only their ids, so that work is left out. */
export function nestedOmissions(now: Nested[], before: Nested[]): Omission[] {
  return now.flatMap(({ folder, head, tree, uncommitted, unpublished }) => {
    const was = before.find((it) => it.folder === folder);
    if (uncommitted && tree !== was?.tree) return [{ path: folder, reason: leftOut.inSubmodule }];
    return unpublished && head !== was?.head ? [{ path: folder, reason: leftOut.unpublished }] : [];
  });
}

/**
 * Lists the files of new repositories, such as a scaffolder's, as ordinary files. Git itself would refuse such a
 * folder, or record only the id of a commit that nobody else has. One that `.gitmodules` names is a submodule.
 */
export async function flattenNew(
  view: View,
  listing: Listing,
  preparedTree: string,
): Promise<{ listing: Listing; submodules: string[]; omissions: Omission[] }> {
  const linked = gitlinksIn(listing);
  const unlinked = repositoriesIn(listing);
  if (linked.length + unlinked.length === 0) return { listing, submodules: [], omissions: [] };
  const { declared, staged } = await view.ask({
    declared: String.raw`git config -z -f .gitmodules --get-regexp '^submodule\..*\.path$' 2>/dev/null || :`,
    staged: `git diff-index --cached -z --no-renames --ignore-submodules=dirty --diff-filter=AT ${preparedTree}`,
  });
  const named = new Set(namesIn(declared).map((line) => `${line.slice(line.indexOf("\n") + 1)}/`));
  const added = changesIn(staged).flatMap(({ path, to }) => (to.mode === GITLINK ? [`${path}/`] : []));
  const fresh = new Set([...unlinked, ...added].filter((folder) => !named.has(folder)));
  const submodules = [...new Set([...linked, ...unlinked])].filter((folder) => !fresh.has(folder));

  const untracked = listing.untracked.map((path) => (named.has(path) ? path.slice(0, -1) : path));
  const omissions: Omission[] = [];
  for (const folder of fresh) {
    // Git looks into a folder once the index has an entry there. This entry has no file, so adding removes it again.
    const placeholder = folder + randomUUID();
    const { hasCommit, inside } = await view.ask(
      {
        // Git adds a repository only if it has a commit.
        hasCommit: `GIT_INDEX_FILE="$GIT_DIR/${randomUUID()}" git update-index --add -- ${word(folder.slice(0, -1))} 2>/dev/null && echo yes || :`,
        entered: "git update-index -z --index-info",
        inside: `git --literal-pathspecs ls-files -z --others --exclude-standard -- ${word(folder)}`,
      },
      asIndexInfo([{ path: placeholder, to: { mode: "100644", id: EMPTY_BLOB } }]),
    );
    if (hasCommit) omissions.push({ path: folder, reason: leftOut.history });
    untracked.push(placeholder);
    for (const path of namesIn(inside)) {
      if (path.endsWith("/")) fresh.add(path);
      else untracked.push(path);
    }
  }
  const modified = listing.modified.filter(({ path }) => !fresh.has(`${path}/`));
  return { listing: { ...listing, untracked, modified }, submodules, omissions };
}
