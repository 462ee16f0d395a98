import { expect, test } from "vitest";
import { isProtected, isTestFile, matchesPath } from "../../core/policy/paths.ts";

const words = (text) => text.trim().split(/\s+/);

test.each([
  ["api", "api api/a.ts api/.env", "api2/a.ts web/api/a.ts API/a.ts"],
  ["./api/", "api/a.ts", "apis"],
  ["/api", "api/a.ts", "web/api"],
  ["api\\src", "api/src/a.ts", "api/a.ts"],
  [".", "a .b/c", ""],
  ["", "", "a"],
  ["*.sql", "a.sql db/deep/a.sql .hidden/.a.sql", "a.sqlite asql"],
  ["docs/*", "docs/a docs/a/b.md", "docs2/a"],
  ["docs/**", "docs/a/b.md", "a/docs/b.md"],
  ["**/auth/**/*.ts", "auth/a.ts x/auth/y/z/a.ts", "oauth/a.ts"],
  ["packages/*/src", "packages/a/src/b.ts", "packages/a/src2/b.ts"],
  ["v?.[a-c]", "v1.b v🦫.a", "v12.b v1.d"],
  ["[!a]x", "bx", "ax"],
  ["*.{yml,yaml}", "a.yml b/a.yaml", "a.json"],
  ["app/(shop)/[id]/*", "app/(shop)/[id]/page.tsx", "app/shop/[id]/page.tsx"],
  ["app/\\[id\\]", "app/[id]/page.tsx", "app/x/page.tsx"],
  ["c++/{{name}}", "c++/{{name}}/a", "cc/name/a"],
  ["café", `${"café".normalize("NFD")}/a`, "cafe/a"],
])("%j matches %j and not %j", (pattern, matching, others) => {
  const paths = words(`${matching} ${others}`);
  expect(paths.filter((path) => matchesPath(pattern, path)).join(" ")).toBe(matching);
});

test("a newline in a file's name does not take it out of a glob", () => {
  expect(matchesPath("infra/*.tf", "infra/a\nb.tf")).toBe(true);
});

test("a pattern with many stars does not backtrack", () => {
  expect(matchesPath(`${"*a".repeat(50)}b`, "a".repeat(4000))).toBe(false);
});

test.each(
  words(`.beeverforge .beeverforge/project.yaml .github/workflows/ci.yml .GitHub/Workflows/ci.yml
    .github/actions/build/action.yml .gitlab-ci.yml .circleci/config.yml Jenkinsfile ci/Jenkinsfile.release
    azure-pipelines.yml bitbucket-pipelines.yml .buildkite/pipeline.yml .travis.yml .drone.yml
    .woodpecker/test.yml .forgejo/workflows/ci.yml`),
)("%s is always protected", (path) => {
  expect(isProtected(path, [])).toBe(true);
});

test("other paths are protected only if the project says so", () => {
  const paths = words("README.md .github/ISSUE_TEMPLATE/bug.md src/jenkinsfile-parser.ts Infra/main.tf");
  expect(paths.filter((path) => isProtected(path, []))).toEqual([]);
  expect(paths.filter((path) => isProtected(path, ["infra"]))).toEqual(["Infra/main.tf"]);
});

test("test files are recognized in common languages", () => {
  const tests =
    words(`test.js src/a.test.ts a.spec.jsx src/__tests__/a.js test/a.js pkg/a_test.go test_a.py app/tests.py
    conftest.py a_spec.rb src/test/java/A.java CartTest.kt Shop.Tests/Cart.cs CartTests.swift tests/a.rs a_test.exs
    a_unittest.cc CartSpec.scala pay.feature`);
  const others = words(
    "src/latest.ts contest/a.py Contest.java attest.go testimonials.tsx tests/README.md AUDIT.java",
  );
  expect([...tests, ...others].filter(isTestFile)).toEqual(tests);
});

test("a class with no characters, or with a range that runs backwards, is no error", () => {
  expect(["a[!]", "a[z-a]", "a[z-ab]", "a[\\"].filter((pattern) => matchesPath(pattern, "ab"))).toEqual([
    "a[!]",
    "a[z-ab]",
  ]);
});
