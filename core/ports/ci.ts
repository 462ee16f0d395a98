import type { Checks, RedCheck } from "../contracts/jobs/evidence.ts";
import type { Deployment } from "./forge.ts";

export interface ChecksQuery {
  /** Its protection says which checks are required. */
  baseBranch: string;
  /** Whether the forge has the commit. */
  pushed: boolean;
  /** Whether earlier commits of the pull request had checks, and which of those were red. They must report again. */
  earlier: { any: boolean; red: string[] };
}

/** One project's CI. A failed read throws, and never passes for an empty list. */
export interface Ci {
  /** The required checks on a commit, or all that report where none is required. No CI at all has passed. */
  checks(commit: string, query: ChecksQuery): Promise<Checks>;
  /** The end of a red check's output. Null if there is none to be had. */
  log?(check: RedCheck): Promise<string | null>;
  /** A workflow's recent runs, newest first. With `branch`, only those on it, and none for pull requests. */
  runs(workflow: string, branch?: string): Promise<Deployment[]>;
}
