/**
 * A supplement is what a clone of a commit has besides that commit's history: tags, submodules and the content of files
 * in Git LFS. It is a git commit itself, so it is sent and cached like any other. Its parents are the commits that it
 * brings along, and its tree has these entries, each of them only if there is something to put in it.
 *
 * The repository is number 0, and its submodules are numbered from 1.
 */
export const supplementParts = {
  /** Lines for the box's log, about what it lacks. */
  notes: "notes",
  /** A pack of the annotated tags' objects. */
  tags: "tags.pack",
  /** A line for each submodule, after its parent's, with the `submoduleFields` between tabs. */
  submodules: "submodules",
  /** `refs/N` lists a repository's refs as `packed-refs` does. For the repository itself, only its tags. */
  refs: "refs",
  /** `lfs/N/` is a repository's folder `lfs/objects/`. */
  lfs: "lfs",
} as const;

/**
 * `parent`, `path` and `gitDir` are paths from the top of the workspace. `toGitDir` leads there from `path`, and
 * `toPath` leads back. `branch` is the default branch of its remote.
 */
export const submoduleFields = [
  "number",
  "commit",
  "name",
  "parent",
  "path",
  "gitDir",
  "toGitDir",
  "toPath",
  "branch",
] as const;
export type SubmoduleLine = Record<(typeof submoduleFields)[number], string>;
