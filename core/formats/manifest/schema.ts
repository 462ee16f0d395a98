import { z } from "zod";
import { limits } from "../../contracts/limits.ts";
import { DEFAULT_JOB_CAP_USD } from "../../contracts/spending/defaults.ts";
import { isRefName } from "../ref-name.ts";
import {
  amount,
  choice,
  flag,
  type Kind,
  many,
  named,
  one,
  section,
  text,
  verbatim,
  whole,
} from "./values.ts";

const isWebAddress = (typed: string): boolean => /^https?:\/\/\S+$/i.test(typed) && URL.canParse(typed);

const version: Kind<1> = {
  wanted: "1, the only version there is",
  example: "1",
  editor: { const: 1 },
  read: (typed) => (/^1(?:\.0+)?$/.test(typed) ? 1 : undefined),
};
const command = text('a command (in quotes if it has ": " in it)', "npm test");
const name = text("a name", "staging");
const branch = text("a branch name that git accepts, with no leading dash", "main", isRefName);
const tagPrefix = text("the start of a tag name that git accepts, with no leading dash", "v", (typed) =>
  isRefName(`${typed}1.0.0`),
);
const path = text(
  'a path or glob inside the repository, with no "!" before it',
  "services/api",
  (typed) => typed !== "" && typed.length <= 1000 && !/^!|(?:^|\/)\.\.(?:\/|$)/.test(typed),
);
const login: Kind<string> = {
  ...text("a login", "ana"),
  read: (typed) => typed.replace(/^@/, "") || undefined,
};
const address = text("an http:// or https:// address", "https://example.com/healthz", isWebAddress);
/** Only ever shown, so a bare host name will do. */
const link: Kind<string> = {
  ...address,
  example: "https://example.com",
  read: (typed) => address.read(/^[\w.-]+(?::\d+)?(?:\/|$)/.test(typed) ? `https://${typed}` : typed),
};
const attempts = whole(0, 100, "1");
const minutes = amount("a number of minutes", 7 * 24 * 60, "20", /(?:m|mins?|minutes?)$/i);
const dollars = amount("a number of dollars", 1_000_000, "2.50", /^\$|usd$/i);
const cap: Kind<number | "none"> = {
  ...dollars,
  wanted: `${dollars.wanted}, or none`,
  editor: { anyOf: [dollars.editor, { const: "none" }] },
  read: (typed) => (typed.toLowerCase() === "none" ? "none" : dollars.read(typed)),
};

/** `a, b` where a list is wanted is two entries. A comma inside a glob's braces separates nothing. */
const atCommas = (typed: string): string[] => typed.match(/(?:\{[^{}\n]*\}|[^,\n])+/g) ?? [];
const atSpaces = (typed: string): string[] => typed.split(/[\s,]+/);
/** YAML joins lines that have no dash before them with spaces. */
const atPages = (typed: string): string[] =>
  atCommas(typed).flatMap((part) => part.trim().split(/\s+(?=\/)/));
const paths = (description: string): z.ZodType<string[]> => many(path, [], description, atCommas);

/** Keys that load, with a warning, and have no effect yet, by where they stand. */
export const keysWithoutEffect = {
  top: [
    "profile",
    "docs_repo",
    "permissions",
    "knowledge_map",
    "okf_concept_budget",
    "okf_gate",
    "e2e_label",
    "e2e_workflow",
    "max_plan_files",
    "max_plan_steps",
    "stack",
    "validate_with",
  ],
  preflight: ["code_check", "gather"],
  components: ["stack"],
  environments: ["validate_with"],
} as const;

function withoutEffect<Key extends string>(keys: readonly Key[]): Record<Key, z.ZodOptional<z.ZodUnknown>> {
  const anything = z.unknown().optional().meta({ description: "Has no effect yet." });
  return Object.fromEntries(keys.map((key) => [key, anything])) as Record<Key, typeof anything>;
}

const gate = section(
  {
    command: one(command, null, "The gate passes when this exits 0. Empty means no such gate."),
    advisory: one(flag, false, "A failure is reported and blocks nothing. Not for test."),
    parallel: one(flag, false, "true runs it in a fresh box of its own, beside the other gates."),
    timeout_minutes: one(minutes, limits.gateMs / 60_000, "The gate fails after this long."),
    report: paths("Path or glob of the JUnit XML that the gate writes."),
    artifacts: paths("Globs of files to keep and show with the gate, such as screenshots."),
  },
  { description: "A command, or its keys.", example: "npm run build && npm test", shorthand: "command" },
);
const gates = {
  validate: named(gate, { description: "Gates by name. test is the floor.", example: "{ test: npm test }" }),
  validation: named(gate, { description: "Another name for validate.", example: "{ test: npm test }" }),
};

const component = section(
  {
    path: paths("The files and folders that belong to it."),
    ...gates,
    guidelines: paths("Guidelines for the agent when it works here."),
    docs: paths("Documents for the agent when it works here."),
    risk: one(choice("low", "normal", "high"), "normal", "A change to a high-risk component needs a person."),
    ...withoutEffect(keysWithoutEffect.components),
  },
  { description: "A part of the repository with its own gates.", example: "{ path: services/api }" },
);

const environment = section(
  {
    health_url: one(address, null, "Must answer 2xx."),
    version_url: one(address, null, "Must answer with the commit, or with one that contains it."),
    deploy_ref: one(
      name,
      null,
      "The environment whose deployment of the commit must be reported successful.",
    ),
    url: one(link, null, "Only shown."),
    timeout_minutes: one(minutes, 20, "How long the evidence may take."),
    ...withoutEffect(keysWithoutEffect.environments),
  },
  { description: "How to tell that a commit runs there.", example: "{ health_url: https://example.com/up }" },
);

const schedule = section(
  {
    cron: one(
      text("a cron line, in quotes", '"0 6 * * 1"'),
      null,
      "Minute, hour, day of the month, month and day of the week.",
    ),
    timezone: one(
      text("a time zone", "Europe/Berlin"),
      "UTC",
      "The IANA time zone whose clock cron is read on.",
    ),
    title: one(text("one line of text", "Update the dependencies"), null, "The card's title."),
    body: verbatim("The card's ticket, in Markdown."),
  },
  {
    description: "When to file a card, and what it says.",
    example: '{ cron: "0 6 * * 1", title: Update the dependencies }',
  },
);

const page: Kind<string> = {
  ...text("a path on the preview's own server", "/pricing"),
  read(typed) {
    const url = URL.parse(typed, "http://preview.invalid");
    const isOwn = url?.origin === "http://preview.invalid" && typed.length <= 1000;
    return isOwn ? url.href.slice(url.origin.length).replace(/^\/+/, "/") : undefined;
  },
};

/** A `preview` that does not fit this only gets a warning, so it is no part of the manifest's own schema. */
export const previewSchema = section(
  {
    command: one(command, null, "Starts the web server, and keeps running."),
    port: one(whole(1, 65_535, "3000"), null, "Where it listens. By default a free port, given as PORT."),
    pages: many(page, [], "Paths to take pictures of, before and after.", atPages),
    timeout_minutes: one(minutes, 5, "How long the server may take to answer."),
  },
  {
    description: "Runs a change as a web server, for people to look at.",
    example: "{ command: npm start, pages: [/] }",
  },
);

/** Each key by itself. What involves several keys is checked in manifest.ts. */
export const manifestSchema = section(
  {
    version: one(version, 1, "The version of this format."),
    base_branch: one(branch, null, "Where jobs start and merge. By default, the remote's default branch."),
    setup: many(command, [], "Commands that prepare a box."),
    after_checkout: many(command, [], "Commands run in every box before its gates or pass."),
    ...gates,
    test_inventory: one(command, null, "A command that prints one test id a line."),
    require_failing_test: one(flag, false, "An automatic merge needs changed tests that fail on the base."),
    protected_paths: paths("A change here needs a person, as one to .beeverforge or a CI workflow does."),
    components: named(component, {
      description: "Parts of the repository by name.",
      example: "{ api: { path: services/api } }",
    }),
    docs: section(
      {
        constraints: paths("Globs of documents with rules to keep."),
        architecture: paths("Globs of documents about the design."),
        guidelines: paths("Paths of guidelines."),
      },
      { description: "Context for the agent.", example: "{ guidelines: [CONTRIBUTING.md] }" },
    ),
    merge_policy: one(choice("human", "auto"), "human", "Who merges."),
    reviewers: many(login, [], "Logins asked to review when a person merges.", atSpaces),
    review_mode: one(
      choice("advisory", "blocking", "off"),
      "advisory",
      "blocking repairs a rejection before the pull request; off skips review.",
    ),
    preflight: section(
      {
        enabled: one(flag, true, "false skips the sizing pass."),
        ...withoutEffect(keysWithoutEffect.preflight),
      },
      { description: "The sizing pass.", example: "{ enabled: false }", shorthand: "enabled" },
    ),
    planner_stage: one(flag, false, "Adds a separate planning pass."),
    split_to_todo: one(flag, true, "false sends a split's children to Backlog."),
    repair_max_attempts: one(whole(0, 10, "2"), 2, "Passes for red gates."),
    review_repair_max_attempts: one(attempts, 1, "Passes for a blocking review's rejection."),
    suppression_repair_max_attempts: one(attempts, 1, "Passes to remove added suppressions."),
    recovery_max_attempts: one(attempts, 2, "Passes after an agent stops unfinished or changes nothing."),
    effort_budget_turns: one(whole(1, 1_000_000, "400"), 400, "Agent turns for the whole job."),
    max_cost_usd: one(cap, DEFAULT_JOB_CAP_USD, "Past this cost, the job waits for a person. none lifts it."),
    max_diff_lines: one(whole(1, 1_000_000_000, "800"), null, "Past this many changed lines, the job waits."),
    max_touched_components: one(whole(1, 1_000_000, "2"), null, "Past this many components, the job waits."),
    post_merge_deploy: section(
      {
        workflow: one(text("a workflow's name or file", "deploy.yml"), null, "The workflow to watch."),
        env: one(name, null, "The environment that it deploys."),
        url: one(link, null, "Only shown."),
        timeout_minutes: one(minutes, 20, "How long the workflow may take."),
      },
      { description: "A CI workflow to watch on the merge commit.", example: "{ workflow: deploy.yml }" },
    ),
    environments: named(environment, {
      description: "Places that a commit is deployed to, by name.",
      example: "{ staging: { health_url: https://example.com/up } }",
    }),
    promote: many(
      name,
      null,
      "The chain; its last stage is production. By default staging, then prod.",
      atCommas,
    ),
    prod_tag_prefix: one(
      tagPrefix,
      "v",
      "A release's tag is this and a version. By default, what the repository's tags begin with.",
    ),
    prod_approvers: many(login, [], "Logins that may approve a release. By default, any approver.", atSpaces),
    plan_approval: one(
      choice("never", "always"),
      "never",
      "always has a person approve the plan before code is written or cards are made.",
    ),
    env: named(verbatim("The variable's value, as it is typed."), {
      description: "Plain variables for setup, gates, previews and agents. Never a secret.",
      example: "{ NODE_ENV: test }",
    }),
    preview: z.unknown().optional(),
    schedules: named(schedule, {
      description: "Cards to file at set times, by name.",
      example: '{ weekly: { cron: "0 6 * * 1", title: Update the dependencies } }',
    }),
    ...withoutEffect(keysWithoutEffect.top),
  },
  {
    description: "A project's merge policy, quality floor and promotion chain.",
    example: "validate: { test: npm test }",
  },
);

export type Declared = z.output<typeof manifestSchema>;
