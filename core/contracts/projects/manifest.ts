export const manifestPath = ".beeverforge/project.yaml";

export type PlanApproval = "never" | "always";

export interface Gate {
  command: string;
  advisory: boolean;
  timeout_minutes: number;
  /** It runs in a fresh box of its own, beside the others. Left out if it does not. */
  parallel?: true;
  /** Paths or globs of the JUnit XML that it writes. Left out if it has none. */
  report?: string[];
  /** Globs of the files to keep and show with it. Left out if it has none. */
  artifacts?: string[];
}

/** How to run the project as a web server. */
export interface Preview {
  command: string;
  /** With null, the command gets a free one. */
  port: number | null;
  /** Paths such as `/pricing`, of which the factory takes pictures. */
  pages: string[];
  /** How long the server may take to answer. */
  timeout_minutes: number;
}

/** Files a card at each time of `cron`, on the clock of `timezone`. */
export interface Schedule {
  cron: string;
  timezone: string;
  title: string;
  body: string;
}

export interface Component {
  path: string[];
  validate: Record<string, Gate>;
  guidelines: string[];
  docs: string[];
  risk: "low" | "normal" | "high";
}

export interface Environment {
  health_url: string | null;
  version_url: string | null;
  deploy_ref: string | null;
  url: string | null;
  timeout_minutes: number;
}

/** A project's manifest with every default filled in. It is plain JSON, and is pinned to each job. */
export interface Manifest {
  version: 1;
  base_branch: string | null;
  setup: string[];
  after_checkout: string[];
  validate: Record<string, Gate>;
  test_inventory: string | null;
  require_failing_test: boolean;
  /** The project's own. The built-in ones are added where paths are judged. */
  protected_paths: string[];
  components: Record<string, Component>;
  docs: { constraints: string[]; architecture: string[]; guidelines: string[] };
  merge_policy: "human" | "auto";
  reviewers: string[];
  review_mode: "advisory" | "blocking" | "off";
  preflight: { enabled: boolean };
  planner_stage: boolean;
  split_to_todo: boolean;
  repair_max_attempts: number;
  review_repair_max_attempts: number;
  suppression_repair_max_attempts: number;
  recovery_max_attempts: number;
  effort_budget_turns: number;
  max_cost_usd: number | "none";
  max_diff_lines: number | null;
  max_touched_components: number | null;
  post_merge_deploy: {
    workflow: string;
    env: string | null;
    url: string | null;
    timeout_minutes: number;
  } | null;
  environments: Record<string, Environment>;
  /** The chain, whose last stage is production. Null when the manifest leaves it to the default. */
  promote: string[] | null;
  prod_tag_prefix: string;
  prod_approvers: string[];
  plan_approval: PlanApproval;
  /** Plain variables for `setup`, gates, previews and agents. */
  env: Record<string, string>;
  /** Left out if the project has none. */
  preview?: Preview;
  /** By name. Left out if the project has none. */
  schedules?: Record<string, Schedule>;
}

export interface LoadedManifest {
  manifest: Manifest;
  warnings: string[];
  /** Keys without effect that could have tightened the policy, such as `profile`. */
  ignoredPolicyKeys: string[];
  /** It has a production and names no `prod_tag_prefix`, so the repository's tags decide. */
  followsTags?: true;
}
