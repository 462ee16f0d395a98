import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { manifestJsonSchema } from "../../core/formats/manifest/json-schema.ts";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";

const load = (source) => loadManifest(source).manifest;
const gate = (command, more = {}) => ({ command, advisory: false, timeout_minutes: 30, ...more });
const sample = readFileSync(new URL("samples/project.yaml", import.meta.url), "utf8");

const defaults = {
  version: 1,
  base_branch: null,
  setup: [],
  after_checkout: [],
  validate: {},
  test_inventory: null,
  require_failing_test: false,
  protected_paths: [],
  components: {},
  docs: { constraints: [], architecture: [], guidelines: [] },
  merge_policy: "human",
  reviewers: [],
  review_mode: "advisory",
  preflight: { enabled: true },
  planner_stage: false,
  plan_approval: "never",
  env: {},
  split_to_todo: true,
  repair_max_attempts: 2,
  review_repair_max_attempts: 1,
  suppression_repair_max_attempts: 1,
  recovery_max_attempts: 2,
  effort_budget_turns: 400,
  max_cost_usd: 20,
  max_diff_lines: null,
  max_touched_components: null,
  post_merge_deploy: null,
  environments: {},
  promote: null,
  prod_tag_prefix: "v",
  prod_approvers: [],
};

test.each(["", "\n", "# nothing yet\n", "---\n", "{}", Object.keys(defaults).join(":\n").concat(":")])(
  "an empty manifest has every default (%#)",
  (source) => {
    expect(loadManifest(source)).toStrictEqual({ manifest: defaults, warnings: [], ignoredPolicyKeys: [] });
  },
);

test("every key is read", () => {
  const noEvidence = {
    health_url: null,
    version_url: null,
    deploy_ref: null,
    url: null,
    timeout_minutes: 20,
  };
  expect(loadManifest(sample).warnings).toEqual([]);
  expect(load(sample)).toStrictEqual({
    version: 1,
    base_branch: "release/main",
    setup: ["npm ci"],
    after_checkout: ["npm run codegen", "echo café"],
    validate: { test: gate("npm test"), lint: gate("npm run lint", { advisory: true, timeout_minutes: 5 }) },
    test_inventory: "npm run list-tests",
    require_failing_test: true,
    protected_paths: ["infra", "*.sql"],
    components: {
      api: {
        path: ["services/api"],
        validate: { test: gate("go test ./...") },
        guidelines: ["docs/go.md"],
        docs: ["docs/api/*"],
        risk: "high",
      },
    },
    docs: { constraints: ["docs/adr/*"], architecture: ["docs/design.md"], guidelines: ["CONTRIBUTING.md"] },
    merge_policy: "auto",
    reviewers: ["ana", "bo"],
    review_mode: "blocking",
    preflight: { enabled: false },
    planner_stage: true,
    plan_approval: "always",
    env: {},
    split_to_todo: false,
    repair_max_attempts: 0,
    review_repair_max_attempts: 2,
    suppression_repair_max_attempts: 3,
    recovery_max_attempts: 4,
    effort_budget_turns: 1200,
    max_cost_usd: 7.5,
    max_diff_lines: 2500,
    max_touched_components: 2,
    post_merge_deploy: { workflow: "deploy.yml", env: "staging", url: null, timeout_minutes: 15 },
    environments: {
      staging: {
        ...noEvidence,
        health_url: "https://s.example.com/up",
        version_url: "https://s.example.com/v",
      },
      prod: { ...noEvidence, deploy_ref: "production", url: "https://example.com", timeout_minutes: 45 },
    },
    promote: ["staging", "prod"],
    prod_tag_prefix: "shop-v",
    prod_approvers: ["ana"],
  });
});

describe("what people type", () => {
  test.each([
    ["a BOM", `\ufeff${sample}`],
    ["CRLF", sample.replaceAll("\n", "\r\n")],
    ["CR", sample.replaceAll("\n", "\r")],
    ["no-break spaces", sample.replaceAll(" ", "\u00a0")],
    ["UTF-16", Buffer.from(`\ufeff${sample}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\ufeff${sample}`, "utf16le").swap16()],
    ["Windows-1252", Buffer.from(sample, "latin1")],
    ["document markers", `---\n${sample}---\n`],
  ])("a file with %s is the same manifest", (_, source) => {
    expect(load(source)).toEqual(load(sample));
  });

  test.each([
    ["planner_stage: Yes\nsplit_to_todo: off", { planner_stage: true, split_to_todo: false }],
    ['planner_stage: "on"\nsplit_to_todo: NO', { planner_stage: true, split_to_todo: false }],
    ['version: "1"\nrepair_max_attempts: "3"', { version: 1, repair_max_attempts: 3 }],
    ["max_cost_usd: none", { max_cost_usd: "none" }],
    ["max_cost_usd: None", { max_cost_usd: "none" }],
    ["max_cost_usd: $2.50\nmax_diff_lines: 1_000", { max_cost_usd: 2.5, max_diff_lines: 1000 }],
    ["merge_policy: Auto", { merge_policy: "auto" }],
    ["review_mode: off", { review_mode: "off" }],
    ["review_mode: false", { review_mode: "off" }],
    ["preflight: no", { preflight: { enabled: false } }],
    ["base_branch: 1.10", { base_branch: "1.10" }],
    ['base_branch: ""\nmax_cost_usd: ~\nmerge_policy: null', {}],
    ['prod_tag_prefix: ""', { prod_tag_prefix: "" }],
    ["promote: []", { promote: [] }],
    ["setup: npm ci, then wait", { setup: ["npm ci, then wait"] }],
    ["setup:\n  - true\n  -\n  - make", { setup: ["true", "make"] }],
    ["setup: |\n  cd web\n  npm ci\n", { setup: ["cd web\nnpm ci"] }],
    ["protected_paths: infra, db/*.{sql,ts}", { protected_paths: ["infra", "db/*.{sql,ts}"] }],
    ['reviewers: "@ana, bo"\nprod_approvers: [007]', { reviewers: ["ana", "bo"], prod_approvers: ["007"] }],
    ["validate:\n  test: true", { validate: { test: gate("true") } }],
    ["validation:\n  test: make", { validate: { test: gate("make") } }],
    ['validate:\n  test:\n  lint: " "\n  types: { command: "", advisory: yes }', {}],
    [
      "validate: { a: { command: x, timeout_minutes: 5m } }",
      { validate: { a: gate("x", { timeout_minutes: 5 }) } },
    ],
    [
      "validate: { constructor: a, toString: b }",
      { validate: { constructor: gate("a"), toString: gate("b") } },
    ],
    ['{"validate": {"test": "make"}}', { validate: { test: gate("make") } }],
  ])("%j is understood", (source, changes) => {
    expect(load(source)).toEqual({ ...defaults, ...changes });
  });

  test("a key beside a merge key wins over it, wherever it stands", () => {
    const source =
      "validate:\n  a: &slow { command: x, timeout_minutes: 9 }\n  b: { command: y, <<: *slow }\n  c: *slow";
    const slow = { timeout_minutes: 9 };
    expect(load(source).validate).toEqual({ a: gate("x", slow), b: gate("y", slow), c: gate("x", slow) });
  });

  test("an address that is only shown may be a bare host", () => {
    const { environments } = load("environments: { prod: { deploy_ref: prod, url: shop.example.com } }");
    expect(environments.prod.url).toBe("https://shop.example.com");
  });
});

describe("warnings", () => {
  test.each([
    ..."profile docs_repo permissions knowledge_map okf_concept_budget okf_gate e2e_label e2e_workflow max_plan_files max_plan_steps stack validate_with"
      .split(" ")
      .map((key) => [key, `${key}: { any: [thing] }`]),
    ["preflight.code_check", "preflight: { code_check: true }"],
    ["preflight.gather", "preflight: { gather: true }"],
    ["components.api.stack", "components: { api: { path: api, stack: go } }"],
    ["environments.prod.validate_with", "environments: { prod: { deploy_ref: prod, validate_with: smoke } }"],
  ])("%s loads with a warning and leaves no trace", (key, source) => {
    const { manifest, warnings } = loadManifest(source);
    expect(warnings).toEqual([`line 1: ${key} has no effect yet.`]);
    expect(JSON.stringify(manifest)).not.toContain(key.split(".").at(-1));
  });

  test.each([
    ["profile: strict\nokf_gate: Enforce", ["profile", "okf_gate"]],
    ["profile:\nokf_gate: warn\npreview: true", []],
  ])("%j ignores the policy keys %j", (source, keys) => {
    expect(loadManifest(source).ignoredPolicyKeys).toEqual(keys);
  });

  test("a test gate that is marked advisory still blocks", () => {
    const { manifest, warnings } = loadManifest("validate:\n  test:\n    command: make\n    advisory: true");
    expect(manifest.validate.test.advisory).toBe(false);
    expect(warnings).toEqual([expect.stringMatching(/^line 4: .*still blocks/)]);
  });

  test("an environment outside the chain needs no evidence, and is pointed out", () => {
    const { warnings } = loadManifest("environments:\n  prod: { deploy_ref: prod }\n  qa:");
    expect(warnings).toEqual([expect.stringMatching(/^line 3: .*qa is not in the chain/)]);
  });
});

describe("env", () => {
  test("values keep the spelling that they were typed in", () => {
    const typed = { A: "1.10", B: "010", C: "True", D: "no", E: "1e3", F: "0x1F", G: "2024-01-01", H: "" };
    const lines = Object.entries(typed).map(([name, value]) => `  ${name}: ${value}\n`);
    const more = '  I: " a "\n  J: |\n    two\n    lines\n  K: postgres://app:Zq81kfA9x@db:5432/app\n';
    expect(load(`env:\n${lines.join("")}${more}`).env).toEqual({
      ...typed,
      I: " a ",
      J: "two\nlines\n",
      K: "postgres://app:Zq81kfA9x@db:5432/app",
    });
  });

  const token = `ghp_${"aB3".repeat(12)}`;
  test.each([
    ["https_proxy: http://proxy.test", /cannot set https_proxy/, /in the image/],
    ["ANTHROPIC_BASE_URL: http://model.test", /cannot set ANTHROPIC_BASE_URL/, /in the command/],
    ["OPENAI_API_KEY: dummy", /cannot set OPENAI_API_KEY/, /OPENAI_API_KEY=… npm test/],
    ["PATH: bin", /cannot set PATH/, /:\$PATH/],
    ["SHELLOPTS: noexec", /cannot set SHELLOPTS/, /in the command/],
    ["BEEVERFORGE_ROLE: reviewer", /cannot set BEEVERFORGE_ROLE/, /in the command/],
    ["A=B: c", /cannot be the name/, /letters, digits/],
    ["A: [1, 2]", /must be one value/, /'\[1, 2\]'/],
    [`A: ${"x".repeat(40_000)}`, /limit of 32 KB/, /into a file/],
    [`NPM: $\{{ secrets.NPM }}`, /workflow's expression/, /credential set NPM/],
    [`GH: ${token}`, /looks like a GitHub token/, /credential set GH/],
    ["DB: postgres://app:Zq81kfA9x@db.corp.net/app", /password in a URL/, /--gate-credentials/],
  ])("a variable that is unsafe is refused with its line and a remedy (%#)", (line, message, remedy) => {
    const refusal = { message: expect.stringMatching(message), remedy: expect.stringMatching(remedy) };
    expect(() => load(`env:\n  ${line}`)).toThrow(expect.objectContaining(refusal));
    expect(() => load(`env:\n  ${line}`)).toThrow(/line 2: (?!.*(?:ghp_|Zq81))/);
  });

  test("a reference to another variable is kept, and pointed out", () => {
    const { manifest, warnings } = loadManifest("env:\n  CACHE: $HOME/cache\n  PRICE: $5");
    expect(manifest.env.CACHE).toBe("$HOME/cache");
    expect(warnings).toEqual([expect.stringMatching(/^line 2: env.CACHE is used as it is typed/)]);
  });
});

test("the published JSON Schema is current", () => {
  const published = JSON.parse(
    readFileSync(new URL("../../docs/project.schema.json", import.meta.url), "utf8"),
  );
  expect(published).toEqual(manifestJsonSchema());
});
