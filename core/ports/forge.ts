/** Where git fetches and pushes, and the options that it pushes with. */
export interface Remote {
  url: string;
  pushOptions: string[];
}

export interface PullRequestDraft {
  branch: string;
  baseBranch: string;
  title: string;
  body: string;
  reviewers: string[];
}

export interface PullRequestRef {
  branch: string;
  baseBranch: string;
  /** The commit that the factory means. A pull request counts as merged only with it. */
  head: string;
}

export type PullRequestState =
  | { state: "open"; changesRequestedBy: string[] }
  | { state: "absent" | "closed" }
  | { state: "merged"; commit: string };

export interface Deployment {
  /** Whole or abbreviated. */
  commit: string;
  status: "success" | "failure" | "pending";
  at: number;
}

/** One project's repository and pull requests. Every method may be repeated. A failed read throws. */
export interface Forge {
  /** Asked again for each use, so that a replaced token takes effect. */
  remote(): Promise<Remote>;
  /** Call it after a fetch. Null for a repository without a branch. */
  defaultBranch(): Promise<string | null>;
  /** Finds the branch's pull request and rewrites its text, or creates it. */
  savePullRequest(draft: PullRequestDraft): Promise<{ number: number; url: string | null }>;
  /** Call it after a fetch. */
  readPullRequest(pull: PullRequestRef): Promise<PullRequestState>;
  closePullRequest(branch: string): Promise<void>;
  /**
   * Asks for `head` to be merged onto `base`. `sent` proves nothing: read the pull request back. `moved`
   * means that the branch or the base is at another commit. A merge that is not allowed is a `conflict`.
   */
  merge(pull: PullRequestRef & { base: string; message: string }): Promise<"sent" | "moved">;
  /** An environment's recent deployments, newest first. */
  deployments(environment: string): Promise<Deployment[]>;
}
