import { expect, test } from "vitest";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { filesToRead, inferManifest } from "../../core/inference/infer.ts";
import { meetsFloor } from "../../core/policy/gates/floor.ts";

function infer(files, tools = "default image", saved = (text) => text) {
  const paths = Object.keys(files).sort();
  const text = (path) =>
    typeof files[path] === "string" ? files[path] : JSON.stringify(files[path], null, 2);
  return inferManifest(paths, new Map(filesToRead(paths).map((path) => [path, saved(text(path))])), tools);
}

/** As the factory reads the draft's text. */
function commandsOf(draft) {
  const { setup, validate } = loadManifest(draft.text).manifest;
  return [...setup, ...Object.entries(validate).map(([name, { command }]) => `${name}: ${command}`)];
}

const tested = { scripts: { test: "node --test" } };
const groups = `[project]\nname = "shop"\n\n[dependency-groups]\ntypes = [\n  "pytest-mypy-plugins",\n]\ntests = [\n  "pytest>9",\n]\n`;

const projects = [
  [
    "npm",
    {
      "package.json": { scripts: { test: "vitest", lint: "eslint", build: "tsc" } },
      "package-lock.json": "",
    },
    ["npm ci", "build: npm run build", "lint: npm run lint", "test: npm test"],
  ],
  [
    "npm without a lock file",
    { "package.json": tested },
    ["npm install --no-package-lock", "test: npm test"],
  ],
  [
    "pnpm with a stray lock file of npm's",
    { "package.json": tested, "pnpm-lock.yaml": "", "package-lock.json": "" },
    ["pnpm install --frozen-lockfile", "test: pnpm test"],
  ],
  [
    "Yarn 4",
    { "package.json": { ...tested, packageManager: "yarn@4.1.0" }, "yarn.lock": "" },
    ["yarn install --immutable", "test: yarn test"],
  ],
  [
    "uv, where another group has only a plugin",
    { "pyproject.toml": groups, "uv.lock": "" },
    ["uv sync --locked --group tests", "test: uv run --locked --group tests python -m pytest"],
  ],
  [
    "a workspace whose members have the tests",
    {
      "package.json": { workspaces: ["packages/*"] },
      "package-lock.json": "",
      "packages/a/package.json": tested,
      "packages/b/package.json": tested,
    },
    ["npm ci", "test: cd packages/a && npm test", "test-packages-b: cd packages/b && npm test"],
  ],
  [
    "Pipenv",
    { Pipfile: '[dev-packages]\npytest = "*"\n', "Pipfile.lock": "" },
    ["uvx pipenv sync --dev", "test: uvx pipenv run python -m pytest"],
  ],
  [
    "PDM",
    { "pyproject.toml": '[tool.pdm.dev-dependencies]\ntest = ["pytest"]\n', "pdm.lock": "" },
    ["uvx pdm install --frozen-lockfile", "test: uvx pdm run python -m pytest"],
  ],
  ...[
    ["Python files alone", { "app.py": "" }, "pytest"],
    [
      "an extra in setup.py",
      { "setup.py": 'setup(extras_require={"docs": [], "test": ["mock"]})' },
      "-e '.[test]' pytest",
    ],
    [
      "an extra in setup.cfg",
      { "setup.py": "", "setup.cfg": "[options.extras_require]\ntesting =\n  mock\n[aliases]\ntest = x\n" },
      "-e '.[testing]' pytest",
    ],
    [
      "a list of local requirements",
      { "requirements/local.txt": "pytest-django\n" },
      "-r requirements/local.txt",
    ],
  ].map(([name, files, wanted]) => [
    name,
    { ...files, "tests/test_a.py": "" },
    ["uv venv --allow-existing", `uv pip install ${wanted}`, "test: .venv/bin/python -m pytest"],
  ]),
  [
    "Maven's wrapper",
    { "pom.xml": "", mvnw: "", ".mvn/wrapper/maven-wrapper.properties": "" },
    [expect.stringContaining("go-offline"), "test: MAVEN_CONFIG= sh ./mvnw --batch-mode test"],
  ],
  [
    "a uv workspace",
    { "pyproject.toml": '[tool.uv.workspace]\nmembers = ["api"]\n', "uv.lock": "", "api/test_a.py": "" },
    [
      "uv sync --locked --all-packages",
      "test: uv run --locked --all-packages --with pytest python -m pytest",
    ],
  ],
  [
    "pip with a group",
    { "pyproject.toml": groups },
    ["uv venv --allow-existing", "uv pip install -e . --group tests", "test: .venv/bin/python -m pytest"],
  ],
  [
    "Django",
    { "requirements.txt": "django\n", "manage.py": "" },
    [
      "uv venv --allow-existing",
      "uv pip install -r requirements.txt pytest",
      "test: .venv/bin/python manage.py test",
    ],
  ],
  [
    "Poetry",
    { "pyproject.toml": '[tool.poetry.group.dev.dependencies]\npytest = "8"\n' },
    ["uvx poetry install --with dev", "test: uvx poetry run python -m pytest"],
  ],
  [
    "Go, with a Makefile and tooling in Node",
    { "go.mod": "", Makefile: "test:\n\tgotestsum\n", "package.json": {} },
    ["go mod download", "vet: go vet ./...", "test: go test ./..."],
  ],
  [
    "a Rust workspace",
    { "Cargo.toml": "[workspace]\nmembers = []\n", "Cargo.lock": "" },
    ["cargo fetch --locked", "test: cargo test --workspace --locked"],
  ],
  [
    "Maven",
    { "pom.xml": "<project/>" },
    ["mvn --batch-mode --quiet --fail-never dependency:go-offline", "test: mvn --batch-mode test"],
  ],
  ["Make", { Makefile: "deps:\n\ttrue\ntest := no\ncheck: all\n\t./t\n" }, ["make deps", "test: make check"]],
  [
    "two folders, one with an awkward name",
    { "api/Makefile": "test:\n", "it's: web/package.json": tested },
    [
      `cd 'it'\\''s: web' && npm install --no-package-lock`,
      "test: cd api && make test",
      `test-it-s-web: cd 'it'\\''s: web' && npm test`,
    ],
  ],
];

const reportOptions = / --junitxml=\S+|NODE_OPTIONS="[^"]+" |(?: --)? --reporter.*/;

const script = (test) => ({ "package.json": JSON.stringify({ scripts: { test } }) });
const vitestReport = "--reporter=default --reporter=junit --outputFile.junit=.git/junit.xml";

test.each([
  [script("tsc && vitest run"), `npm test -- ${vitestReport}`, ".git/junit.xml"],
  [{ ...script("vitest"), "pnpm-lock.yaml": "" }, `pnpm test ${vitestReport}`, ".git/junit.xml"],
  [
    script("c8 mocha"),
    "npm test -- --reporter xunit --reporter-option output=.git/junit.xml",
    ".git/junit.xml",
  ],
  [
    script("node --test test/"),
    expect.stringMatching(/^NODE_OPTIONS=".*=junit .*" npm test$/),
    ".git/junit.xml",
  ],
  [
    { "api/pyproject.toml": "", "api/test_a.py": "" },
    "cd api && .venv/bin/python -m pytest --junitxml=../.git/junit.xml",
    ".git/junit.xml",
  ],
  [{ "api/pom.xml": "" }, "cd api && mvn --batch-mode test", "api/**/target/surefire-reports"],
  [script("jest"), "npm test", undefined],
  [script("vitest run && tsd"), "npm test", undefined],
  [script("mocha --reporter dot"), "npm test", undefined],
])("a report is proposed where the runner has one built in: %j", (files, command, report) => {
  const gate = loadManifest(infer(files).text).manifest.validate.test;
  expect([gate.command, gate.report?.[0]]).toEqual([command, report]);
});

test.each(projects)("%s is inferred, however its files were saved", (_, files, commands) => {
  const draft = infer(files);
  expect(commandsOf(draft).map((it) => it.replace(reportOptions, ""))).toEqual(commands);
  expect(infer(files, "default image", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(draft);
});

test.each([
  [{ "package.json": { scripts: { test: 'echo "Error: no test specified" && exit 1' } } }, "placeholder"],
  [{ "package.json": "{ not JSON" }, "not a JSON object"],
  [{ Makefile: "all:\n" }, "no test or check target"],
  [{ "README.md": "" }, "No Node, Python, Go, Rust, Maven, Gradle, .NET, Ruby, PHP or Make project"],
])("no test gate is made up for %j", (files, why) => {
  const draft = infer(files);
  expect(draft.warnings).toEqual([expect.stringContaining(why)]);
  expect(meetsFloor(loadManifest(draft.text).manifest)).toBe(false);
});

test("an image is named only where the default one lacks the toolchain", () => {
  expect(infer({ "pom.xml": "<java.version>17</java.version>" }).image).toBe("maven:3-eclipse-temurin-17");
  expect(infer({ "go.mod": "" }).image).toBe("golang:1");
  expect(infer({ "go.mod": "" }, "own").image).toBeNull();
  expect(infer({ "go.mod": "", "package.json": tested })).toMatchObject({
    image: null,
    warnings: [expect.stringContaining("--dockerfile")],
  });
});

test.each([
  [{ "Cargo.toml": "", "member/Cargo.toml": "", "web/package.json": tested }, "no gate for web/."],
  [
    Object.fromEntries([..."abcdefghijklm"].map((name) => [`apps/${name}/package.json`, tested])),
    "no gate for apps/m/.",
  ],
  [{ "package.json": { scripts: { test: "jest --watchAll" } } }, "would never end"],
])("tests that a draft would not run are pointed out (%#)", (files, warning) => {
  expect(infer(files, "own").warnings).toEqual([expect.stringContaining(warning)]);
});

const withTool = (name) => ({ "package.json": { ...tested, devDependencies: { [name]: "1" } } });

test.for([
  [{}, ""],
  [withTool("eslint"), ""],
  [{ "examples/shop/.prettierrc": "" }, ""],
  [{ ".prettierrc.json": "{}" }, "# prettier-ignore\n---\n"],
  [withTool("oxfmt"), "# prettier-ignore\n---\n"],
  [withTool("@antfu/eslint-config"), "# eslint-disable\n"],
  [{ ".config/cspell.json": "{}" }, "# cspell:disable\n"],
  [{ ...withTool("prettier"), ".yamllint.yml": "" }, "# yamllint disable-file\n# prettier-ignore\n---\n"],
])("with %j, checkers of all YAML files are told %j", ([files, heading]) => {
  const draft = infer({ "package.json": tested, ...files });
  expect(draft.text.split("version: 1")[0]).toBe(heading);
  expect(commandsOf(draft)).toEqual(commandsOf(infer({ "package.json": tested })));
});
