import { z } from "zod";
import { limits } from "../contracts/limits.ts";
import { inert } from "./text.ts";

// What a box says about the work that it hands over. It travels in the message of the bundle's commit.

/** Why a path is not in the change as the agent left it. Each is shown in brackets after the path. */
export const leftOut = {
  elsewhere: (where: string) => `only ${where}`,
  rescued: (where: string) => `was only ${where}, and has been put into the change from there`,
  installed: "setup made it",
  entangled: "setup changed the same lines, so the change may hold some of setup's",
  history: "a new git repository, whose files are in the change and whose commits are not",
  inSubmodule: "changes inside a submodule or another repository",
  unpublished: "a commit in a submodule or another repository, which is on none of its remotes",
  movedInIndex: "the submodule was moved to another commit only in git's index",
  noContent: "a Git LFS pointer whose content is neither in the box nor on the server",
  overlooked: "edited while marked assume-unchanged or skip-worktree",
  mode: "its executable bit was changed only in git's index",
  unmerged: "an unfinished merge or rebase left conflict markers in it",
  filtered: "it needs a git filter, and those are not run",
  swallowed: "it looks like new source, and .gitignore ignores it",
  refused: "git could not read it, or does not allow its name",
  brokenRepository: "git could not read it, so only the files on disk count",
  oversized: `the work is over ${limits.workBytes / 1024 / 1024} MB with it`,
};

const omissionSchema = z.object({
  /** A folder's ends in a slash. */
  path: z.string(),
  reason: z.string(),
  /** For a file that the change has in another version: the id of the version that it lacks. */
  blob: z.string().optional(),
});
export type Omission = z.infer<typeof omissionSchema>;

const notesSchema = z.object({
  omissions: z.array(omissionSchema),
  /** New files that `.gitignore` ignores. */
  forced: z.array(z.string()),
  /** Files that the agent added to git just as `setup` had left them. They are not in the change. */
  staged: z.array(z.string()).default([]),
  /** Tracked files that `.gitignore` ignored before, and that are now gone or no longer ignored. */
  unignored: z.array(z.string()),
  /** What `setup` installed, and `.gitignore` ignores only since this work. */
  reignored: z.array(z.string()),
  /** The commit is not the workspace as it was left, so a person should look before any more is spent on it. */
  incomplete: z.boolean(),
});
export type WorkNotes = z.infer<typeof notesSchema>;

export const noNotes: WorkNotes = {
  omissions: [],
  forced: [],
  staged: [],
  unignored: [],
  reignored: [],
  incomplete: false,
};

const SUBJECT = "Work from a box\n\n";
const MOST_NOTED = 10_000;

export function workMessage({
  omissions,
  forced,
  staged,
  unignored,
  reignored,
  incomplete,
}: WorkNotes): string {
  const notes = {
    omissions: omissions.slice(0, MOST_NOTED),
    forced: forced.slice(0, MOST_NOTED),
    staged: staged.slice(0, MOST_NOTED),
    unignored: unignored.slice(0, MOST_NOTED),
    reignored: reignored.slice(0, MOST_NOTED),
    incomplete,
  };
  return `${SUBJECT}${JSON.stringify(notes)}\n`;
}

/** An add-on's box may write any message, and then has nothing to say. */
export const notesIn = (message: string): WorkNotes =>
  message.startsWith(`${SUBJECT}{`) ? notesSchema.parse(JSON.parse(message.slice(SUBJECT.length))) : noNotes;

/** A path on one line, with nothing in it that a terminal would act on. */
export const shownPath = (path: string): string =>
  /[\n\t]/.test(path) || inert(path) !== path ? inert(JSON.stringify(path)) : path;
