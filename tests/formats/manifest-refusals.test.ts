import fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../../core/contracts/refusal.ts";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";

function refusal(source) {
  try {
    loadManifest(source);
  } catch (error) {
    expect(error).toBeInstanceOf(Refusal);
    return error;
  }
  throw new Error("The manifest was loaded.");
}

test.each([
  [
    "version: 1\nmerge_polcy: auto",
    /line 2: Unknown key "merge_polcy".*nearest known key is merge_policy/,
    /merge_policy/,
  ],
  ["validate:\n  a:\n    comand: x", /line 3: .* in validate\.a\..* is command/, /command/],
  ["components:\n  api:\n    paht: x", /line 3: .* is path/, /path/],
  ["environments:\n  prod:\n    healthUrl: x", /line 3: .* is health_url/, /health_url/],
  ["docs:\n  guideline:", /line 2: .* is guidelines/, /guidelines/],
  ["preflight:\n  enable: no", /line 2: .* is enabled/, /enabled/],
  ["post_merge_deploy:\n  worfklow: x", /line 2: .* is workflow/, /workflow/],
  ["preflight:\n  merge_policy: auto", /line 2: Unknown key/, /remove its indentation/],
  ["constructor: x", /Unknown key "constructor"/, /remove the key/],
  ["version: 2", /line 1: version must be 1/, /version: 1/],
  ["merge_policy: yes", /must be human or auto, not "yes"/, /merge_policy: human/],
  ["preflight: maybe", /preflight must be true or false/, /preflight: true/],
  ["repair_max_attempts: 11", /from 0 to 10/, /repair_max_attempts: 2/],
  ["repair_max_attempts: 1.5", /whole number/, /: 2/],
  ["max_diff_lines: 1.000", /whole number/, /800/],
  ["max_cost_usd: 2,50", /dollars/, /2\.50/],
  ["max_cost_usd: 0", /dollars.*or none/, /2\.50/],
  ["max_cost_usd: .inf", /dollars/, /2\.50/],
  ["validate: npm test", /validate must be names/, /test: npm test/],
  ["validate:\n  test: [npm, test]", /line 2: validate\.test .* not a list/, /&&/],
  ["setup:\n  - make\n  - echo a: b", /line 3: Each entry of setup .*quotes/, /- npm test/],
  ["environments: { prod: { health_url: example.com } }", /http:\/\/ or https:\/\//, /https:/],
  ["environments: { qa: { url: 'javascript:alert(1)' } }", /http:\/\/ or https:\/\//, /https:/],
  ["protected_paths: ['!docs']", /no "!"/, /- services/],
  ["- test", /The file must be keys with values, not a list/, /validate/],
  ["validate:\n\ttest: make", /line 2: .*tab/, /spaces/],
  ["setup: a\n\nsetup: b", /line 3: "setup" is already on line 1/, /Keep one/],
  ["validate: { test: a }\nvalidation: { lint: b }", /line 2: .*both/, /under validate/],
  ["validate:\n  __proto__: make", /line 2: "__proto__"/, /another name/],
  ['validate:\n  "a\\nb": make', /line 2: .*cannot be a name/, /visible/],
  ['setup: "a\\0"', /broken character/, /Remove/],
  ["validate:\n  lint: ! grep -r TODO src", /line 2: .*starts with !/, /quotes/],
  ["validate:\n  test: echo a: b", /line 2: /, /quotes/],
  ["protected_paths:\n  - *.sql", /line 2: "\*\.sql"/, /quotes/],
  ["reviewers: [@ana]", /line 1: .*reserves/, /quotes/],
  ["setup: &loop [*loop]", /names no anchor/, /quotes/],
  ["setup: a\n---\nmerge_policy: auto", /line 3: A second document/, /---/],
  ["\u200bsetup: make", /line 1: Unknown key "\\u200bsetup"/, /setup/],
  ["```yaml\nsetup: make\n```", /line 1: .*code fence/, /Remove the lines/],
  ["protected_paths: [“infra”]", /line 1: .*curly quotes/, /straight quotes/],
  ["components:\n  api:\n    risk: high", /line 2: components\.api has no path/, /path:/],
  ["post_merge_deploy: { env: staging }", /no workflow/, /workflow:/],
  ["promote:\n  - constructor", /line 2: .*not under environments/, /health_url/],
  ["environments:\n  qa: { url: example.com }\npromote: qa", /line 2: qa .*no evidence/, /deploy_ref/],
  ["environments:\n  prod: { deploy_ref: p }\n  staging:", /line 3: staging .*no evidence/, /health_url/],
  ["environments: { qa: { deploy_ref: q } }\npromote: [qa, qa]", /twice/, /once/],
])("%j is refused with its line and a remedy", (source, message, remedy) => {
  const error = refusal(source);
  expect(error.code).toBe("invalid");
  expect(error.message).toMatch(message);
  expect(error.remedy).toMatch(remedy);
});

test.each(["-x", "+x", "a..b", "a b", "a.lock/b", "/a", "a//b", "a/.b", "a@{", "a:b", "a~", "a*", "a\\b"])(
  "%j is neither a branch nor a tag prefix",
  (name) => {
    expect(refusal(`base_branch: '${name}'`).message).toContain("git accepts");
    expect(refusal(`prod_tag_prefix: '${name}'`).message).toContain("git accepts");
  },
);

test("problems are listed together, in the order of their lines, up to twenty", () => {
  expect(refusal("review_mode: x\nnope: 1\nversion: 3").message.match(/line \d/g)).toEqual([
    "line 1",
    "line 2",
    "line 3",
  ]);
  const many = Array.from({ length: 50 }, (_, index) => `key${index}: 1`).join("\n");
  expect(refusal(many).message).toMatch(/line 20: .*\n.*30 more/);
});

const aliases = (count, value) =>
  Array.from({ length: count }, (_, n) => `k${n + 1}: &k${n + 1} ${value(`*k${n}`)}`);

test.each([
  ["its size in bytes", `# ${"ñ".repeat(128 * 1024)}`, /256 KB/],
  ["its depth", `preview: ${"[".repeat(32)}${"]".repeat(32)}`, /32 levels/],
  ["a depth past the stack", `preview: ${"[".repeat(20_000)}${"]".repeat(20_000)}`, /32 levels/],
  ["depth made of aliases", ["k0: &k0 x", ...aliases(40, (alias) => `[${alias}]`)].join("\n"), /32 levels/],
  [
    "an alias bomb",
    ["k0: &k0 x", ...aliases(20, (alias) => `[${Array(9).fill(alias)}]`)].join("\n"),
    /aliases/,
  ],
])("a manifest is too large by %s", (_, source, limit) => {
  expect(refusal(source)).toMatchObject({ code: "too_large", message: expect.stringMatching(limit) });
});

test("a manifest at the limits loads", () => {
  const source = `preview: ${"[".repeat(31)}${"]".repeat(31)}\n#`.padEnd(256 * 1024, "x");
  expect(loadManifest(source).warnings).toHaveLength(1);
});

test("any text either loads as plain JSON or is refused", () => {
  const pieces = `validate components environments promote setup preflight test path prod command 1 no
    : : : - [ ] { } , &a *a << ? ! !!set !!binary | " ' # --- %YAML`.split(/\s+/);
  const text = fc.array(fc.constantFrom(...pieces, ": ", ": ", " ", "\n", "\n  ", "\n    ", "\t"), {
    size: "medium",
  });
  fc.assert(
    fc.property(text, (parts) => {
      let loaded: unknown;
      try {
        loaded = loadManifest(parts.slice(0, 1 + (parts.length % 14)).join(""));
      } catch (error) {
        return error instanceof Refusal && /line [1-9]/.test(error.message) && error.remedy !== "";
      }
      expect(JSON.parse(JSON.stringify(loaded))).toStrictEqual(loaded);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
