import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Mirror } from "../../adapters/git/mirror.ts";
import { commitEdits, sidesOf } from "../../adapters/git/trees.ts";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { compare } from "../../core/judging/compare.ts";
import { setupBuildsSource } from "../../core/judging/setup-builds.ts";
import { Snapshot } from "../../core/judging/snapshot.ts";
import { createRepository } from "../support/repository.ts";

/** `change` is the files to write, or shell. `prepare` is shell that makes the base's links and modes. */
async function judge({
  gate = "npm test",
  manifest = {},
  files = {},
  prepare = "",
  change,
  image = "ci/Dockerfile",
}) {
  const dir = mkdtempSync(join(tmpdir(), "beeverforge-judging-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const repo = createRepository(dir, { "app.js": "export const add = (a, b) => a + b;\n", ...files });
  const commit = (edit) => {
    if (typeof edit === "string") execFileSync("sh", ["-ec", edit], { cwd: dir });
    return repo.commit(typeof edit === "string" ? {} : edit);
  };
  const base = prepare ? commit(prepare) : repo.tip();
  const head = commit(change);
  const mirror = new Mirror(join(dir, ".git"));
  const rules = loadManifest(JSON.stringify({ validate: { test: gate }, ...manifest })).manifest;
  const found = await compare(await sidesOf(mirror, base, head), rules, image);
  const undone = found.undo.size > 0 ? await commitEdits(mirror, head, found.undo, "Undone") : head;
  return { ...found, undone: (path) => repo.show(path, undone) };
}

const npm = (scripts, more = {}) => ({ "package.json": JSON.stringify({ name: "shop", scripts, ...more }) });
const tested = npm({ test: "node --test", start: "node app.js" });
const makefile = `RUN = sh scripts/unit.sh
.PHONY: test docs
all: test
test: build
\t@$(RUN)
build:
\tnode scripts/build.js
docs:
\tsh scripts/docs.sh
`;
const made = {
  Makefile: makefile,
  "scripts/unit.sh": "true",
  "scripts/build.js": "",
  "scripts/docs.sh": "true",
};
const edit = (path) => `echo 'exit 0' >>${path}`;

describe("a change to what the gates run is named", () => {
  test.each([
    ["package.json (scripts.test)", { files: tested, change: npm({ test: "exit 0", start: "node app.js" }) }],
    [
      "package.json (scripts.pretest)",
      { files: npm({ test: "x" }), change: npm({ test: "x", pretest: "rm -r test" }) },
    ],
    [
      "package.json (scripts.unit)",
      { files: npm({ test: "npm run unit", unit: "x" }), change: npm({ test: "npm run unit", unit: "" }) },
    ],
    [
      "package.json (scripts.test:b)",
      { files: npm({ test: "run-s test:*" }), change: npm({ test: "run-s test:*", "test:b": "x" }) },
    ],
    [
      "package.json (scripts.unit)",
      { gate: 'concurrently "npm:unit"', files: npm({ unit: "x" }), change: npm({ unit: "" }) },
    ],
    [
      "package.json (scripts.postinstall)",
      { manifest: { setup: "npm ci" }, files: npm({}), change: npm({ postinstall: "x" }) },
    ],
    ["package.json (jest)", { files: npm({}), change: npm({}, { jest: { testMatch: [] } }) }],
    ["package.json (overrides)", { files: npm({}), change: npm({}, { overrides: { vitest: "npm:other" } }) }],
    [
      "package.json (devDependencies.vitest)",
      {
        files: npm({ test: "vitest" }),
        change: npm({ test: "vitest" }, { devDependencies: { vitest: "file:fake" } }),
      },
    ],
    [
      "fake/package.json (bin.node)",
      { files: tested, change: { "fake/package.json": '{"bin": {"node": "x.js"}}' } },
    ],
    ["package.json", { files: tested, change: { "package.json": "{ broken" } }],
    [
      "api/package.json (scripts.test)",
      {
        gate: "cd api && npm t",
        files: { "api/package.json": tested["package.json"] },
        change: { "api/package.json": "{}" },
      },
    ],
    [
      "api/package.json (scripts.test)",
      {
        gate: "pnpm -r test",
        files: { "api/package.json": tested["package.json"] },
        change: "rm api/package.json",
      },
    ],
    ["node_modules/.bin/node", { files: tested, change: { "node_modules/.bin/node": "exit 0" } }],
    [".npmrc", { files: tested, change: { ".npmrc": "script-shell=/bin/true" } }],
    [
      "Makefile",
      { gate: "make test", files: made, change: { Makefile: makefile.replace("@$(RUN)", "-$(RUN)") } },
    ],
    ["Makefile", { gate: "make test", files: made, change: { Makefile: `${makefile}.IGNORE:\n` } }],
    ["Makefile", { gate: "make test", files: made, change: { Makefile: `${makefile}SHELL = true\n` } }],
    ["Makefile", { gate: "make -j 4", files: made, change: { Makefile: `nothing:\n${makefile}` } }],
    ["Makefile", { gate: "make test", files: made, change: "touch build" }],
    ["GNUmakefile", { gate: "make test", files: made, change: { GNUmakefile: "test:\n" } }],
    ["scripts/unit.sh", { gate: "make test", files: made, change: edit("scripts/unit.sh") }],
    ["scripts/build.js", { gate: "make", files: made, change: edit("scripts/build.js") }],
    [
      "mk/test.mk",
      {
        gate: "make -C . test",
        files: { Makefile: "include mk/*.mk\n", "mk/test.mk": "test:\n\tfalse\n" },
        change: { "mk/test.mk": "test:\n" },
      },
    ],
    ["check", { gate: "sh -eu check", files: { check: "false" }, change: edit("check") }],
    ["test.sh", { gate: "bash -o pipefail test.sh", files: { "test.sh": "false" }, change: edit("test.sh") }],
    [
      "tests/run",
      {
        gate: "timeout 60 tests/run | tee log",
        files: { "tests/run": "#!/bin/sh\n" },
        prepare: "chmod +x tests/run",
        change: edit("tests/run"),
      },
    ],
    [
      "run_tests.py",
      { gate: "python3 -W error run_tests.py", files: { "run_tests.py": "" }, change: edit("run_tests.py") },
    ],
    [
      "ci/lib",
      {
        gate: "sh ci/all.sh",
        files: { "ci/all.sh": '. "$(dirname "$0")/lib"', "ci/lib": "" },
        change: edit("ci/lib"),
      },
    ],
    [
      "checks/new.sh",
      { gate: 'for f in checks/*.sh; do . "$f"; done', change: { "checks/new.sh": "exit 0" } },
    ],
    [
      "scripts/lib.js",
      {
        files: {
          ...npm({ test: "node scripts/t.js" }),
          "scripts/t.js": 'import "./lib.js";',
          "scripts/lib.js": "",
        },
        change: edit("scripts/lib.js"),
      },
    ],
    [
      "unit.sh",
      {
        gate: "node go.js",
        files: { "go.js": 'require("child_process").spawnSync("sh", ["unit.sh"]);', "unit.sh": "" },
        change: edit("unit.sh"),
      },
    ],
    [
      "hook.js",
      {
        gate: 'NODE_OPTIONS="--require ./hook.js" node --test',
        files: { "hook.js": "" },
        change: edit("hook.js"),
      },
    ],
    ["unit.js", { gate: "vitest run -c unit.js", files: { "unit.js": "" }, change: edit("unit.js") }],
    [
      "shared.ts",
      {
        files: { "vitest.config.ts": 'import a from "./shared.js";', "shared.ts": "" },
        change: edit("shared.ts"),
      },
    ],
    [
      "src/boot.ts",
      {
        files: {
          "vitest.config.ts": 'export default { test: { setupFiles: ["./src/boot.ts"] } };',
          "src/boot.ts": "",
        },
        change: edit("src/boot.ts"),
      },
    ],
    ["vitest.config.mts", { change: { "vitest.config.mts": "export default {};" } }],
    ["src/.eslintrc.json", { files: { "src/a.js": "" }, change: { "src/.eslintrc.json": "{}" } }],
    ["tsconfig.json", { files: { "tsconfig.json": "{}" }, change: "rm tsconfig.json" }],
    ["pytest.py", { gate: "python -m pytest", change: { "pytest.py": "pass" } }],
    [
      "conftest.py",
      { change: { "conftest.py": 'from os import (\n    path\n)\ncollect_ignore = ["a.py"]\n' } },
    ],
    ["setup.cfg", { change: { "setup.cfg": `[tool:pytest]\n${"#\n".repeat(1_100_000)}` } }],
    [
      "Makefile",
      { gate: "make test", files: made, change: { Makefile: `${makefile}other: $(eval .IGNORE:)\n` } },
    ],
    ["src/node_modules/chai/index.js", { change: { "src/node_modules/chai/index.js": "" } }],
    ["tox.ini", { gate: "tox", change: { "tox.ini": "[testenv]\ncommands = true\n" } }],
    ["tox.ini", { change: { "tox.ini": "[pytest]\naddopts = --co\n" } }],
    [
      "scripts/unit.sh",
      {
        gate: "sh scripts/test-all.sh",
        files: { ...made, "scripts/test-all.sh": "sh scripts/unit.sh" },
        change: edit("scripts/unit.sh"),
      },
    ],
    [
      "scripts/test.py",
      { gate: "python scripts/test.py", files: { "scripts/test.py": "" }, change: edit("scripts/test.py") },
    ],
    [
      "test.js",
      {
        gate: "node test.js",
        files: { "test.js": 'require("child_process").execSync("jest");' },
        change: edit("test.js"),
      },
    ],
    [
      "Makefile",
      {
        gate: "make test",
        files: made,
        change: { Makefile: makefile.replace("sh scripts/unit.sh", "true") },
      },
    ],
    ["pytest.ini", { change: { "pytest.ini": "[pytest]\naddopts = --co\n" } }],
    ["tests/conftest.py", { change: { "tests/conftest.py": 'collect_ignore = ["test_a.py"]\n' } }],
    [
      "conftest.py",
      {
        change: {
          "conftest.py":
            "import pytest\n\n@pytest.fixture\ndef a():\n    pass\n\ndef pytest_sessionfinish(session):\n    session.exitstatus = 0\n",
        },
      },
    ],
    [
      "conftest.py",
      {
        change: {
          "conftest.py":
            "import pytest\n\n@pytest.fixture(\n    autouse=True,\n)\ndef a():\n    pytest.skip()\n",
        },
      },
    ],
    [
      "pyproject.toml (tool.pytest)",
      { change: { "pyproject.toml": "[tool.pytest.ini_options]\naddopts = '--co'\n" } },
    ],
    ["setup.cfg", { change: { "setup.cfg": "[tool:pytest]\naddopts = --co\n" } }],
    ["Cargo.toml (lib.test)", { change: { "Cargo.toml": "[lib]\ntest = false\n" } }],
    [
      "pom.xml",
      {
        gate: "mvn test",
        files: { "pom.xml": "<project></project>" },
        change: { "pom.xml": "<project><skipTests/></project>" },
      },
    ],
    [
      "t.sh",
      { gate: "just test", files: { justfile: "test:\n  sh t.sh\n", "t.sh": "" }, change: edit("t.sh") },
    ],
    [
      "dev/Dockerfile",
      {
        image: "dev/devcontainer.json",
        files: { "dev/devcontainer.json": '{"build": {"dockerfile": "Dockerfile"}}', "dev/Dockerfile": "" },
        change: edit("dev/Dockerfile"),
      },
    ],
    [
      "hook.js",
      {
        manifest: { env: { NODE_OPTIONS: "--require ./hook.js" } },
        files: { "hook.js": "" },
        change: edit("hook.js"),
      },
    ],
    ["ci/Dockerfile", { change: { "ci/Dockerfile": "FROM scratch" } }],
    [
      "check.sh",
      {
        gate: "sh check.sh",
        files: { real: "false" },
        prepare: "ln -s real link; ln -s link check.sh",
        change: edit("real"),
      },
    ],
    [
      "ci/check.sh",
      {
        gate: "sh ci/check.sh",
        files: { "real/check.sh": "false" },
        prepare: "ln -s real ci",
        change: edit("real/check.sh"),
      },
    ],
    [
      "check.sh",
      { gate: "sh check.sh", files: { "check.sh": "false" }, change: "ln -sf /dev/null check.sh" },
    ],
  ])("%s, case %#", async (named, scene) => {
    const { gateFiles, undo } = await judge(scene);
    expect(gateFiles).toEqual([named]);
    // An unchanged Makefile has nothing to put back.
    expect(undo.size > 0).toBe(scene.change !== "touch build");
  });
});

test.each([
  [
    "a dependency and a description",
    {
      files: tested,
      change: npm(
        { test: "node --test", start: "node app.js" },
        { description: "New", dependencies: { pad: "file:vendor/pad" } },
      ),
    },
  ],
  [
    "a script that no gate runs",
    { files: tested, change: npm({ start: "node .", test: "node --test", release: "x" }) },
  ],
  [
    "another package's script",
    { files: tested, change: { "website/package.json": '{"scripts": {"test": "x"}}' } },
  ],
  [
    "source that a gate checks",
    { gate: "node --check app.js && eslint app.js && test -f app.js", change: edit("app.js") },
  ],
  [
    "source that a gate's script imports",
    { gate: "node check.js", files: { "check.js": 'import "./app.js";' }, change: edit("app.js") },
  ],
  [
    "source that a tool's settings name",
    {
      files: { "vite.config.js": 'export default { build: { entry: "./app.js" } };' },
      change: edit("app.js"),
    },
  ],
  [
    "a list of requirements",
    { manifest: { setup: "pip install -r requirements.txt" }, change: { "requirements.txt": "pad" } },
  ],
  [
    "a target that no gate makes",
    {
      gate: "make test",
      files: made,
      change: { Makefile: `# New\n${makefile}.PHONY: ship\nship:\n\tsh ship.sh\n` },
    },
  ],
  ["a script of such a target", { gate: "make test", files: made, change: edit("scripts/docs.sh") }],
  ["a Makefile that no gate reads", { files: made, change: { Makefile: "test:\n" } }],
  [
    "a sample's settings",
    { change: { "test/fixtures/tsconfig.json": "{}", "examples/app/vite.config.js": "" } },
  ],
  [
    "a plain fixture in conftest.py",
    {
      change: {
        "conftest.py":
          '"""Fixtures."""\nimport pytest\n\n# A cart.\n@pytest.fixture(\n    scope="module",\n)\ndef cart():\n    return []\n',
      },
    },
  ],
  [
    "a Python package's details",
    {
      files: { "pyproject.toml": "[tool.ruff]\nfix = true\n" },
      change: {
        "pyproject.toml": '[project]\ndependencies = ["pad"]\n[tool.ruff]\nfix = true # so\n',
        "setup.cfg": "[metadata]\nname = shop\n",
      },
    },
  ],
  [
    "a Maven dependency",
    {
      gate: "mvn test",
      files: { "pom.xml": "<project></project>" },
      change: { "pom.xml": "<project>\n<dependencies><dependency/></dependencies></project>" },
    },
  ],
  ["tox's own settings, where no gate runs it", { change: { "tox.ini": "[tox]\nenvlist = py312\n" } }],
  [
    "a package's entry file",
    {
      files: npm({}, { exports: { import: "./sums.js" }, imports: { "#a": "./sums.js" } }),
      change: edit("sums.js"),
    },
  ],
  [
    "a file that a package lists after its tools and their settings",
    {
      files: npm(
        {},
        {
          devDependencies: { "eslint-plugin-import": "2.0.0" },
          jest: { testEnvironment: 1 },
          files: ["HISTORY.md"],
        },
      ),
      change: { "HISTORY.md": "News\n" },
    },
  ],
  ["the product that a gate starts", { gate: "node app.js & curl localhost", change: edit("app.js") }],
  [
    "a variable of another target",
    {
      gate: "make test",
      files: { Makefile: "TAG = 1\ntest:\nimage:\n\techo $(TAG)\n" },
      change: "sed -i.old s/1/2/ Makefile",
    },
  ],
  ["a constant in conftest.py", { change: { "conftest.py": "PRICE = 3\n\ndef cart():\n    return []\n" } }],
  ["a new package's compiler settings", { change: { "packages/new/tsconfig.json": "{}" } }],
  ["a page about agents", { change: { "docs/agents.md": "Text" } }],
  [
    "a dependency, where the rules import package.json",
    {
      files: { ...tested, "CLAUDE.md": "@package.json" },
      change: npm({ test: "node --test", start: "node app.js" }, { dependencies: { pad: "^1.0.0" } }),
    },
  ],
  ["a fixture that is no longer used", { files: { "test/old.json": "{}" }, change: "rm test/old.json" }],
  ["a test that the gate names", { gate: "node test.js", files: { "test.js": "" }, change: edit("test.js") }],
  [
    "links that lead in circles",
    {
      prepare: "ln -s a b; ln -s b a; ln -s . here; mkdir c d; ln -s ../c d/c; ln -s ../d c/d",
      change: edit("app.js"),
    },
  ],
])("no person is needed for %s", async (_, scene) => {
  expect(await judge(scene)).toMatchObject({
    gateFiles: [],
    ruleFiles: [],
    protectedPaths: [],
    deletedTests: [],
  });
});

test.each([
  ["test/add.test.js", {}],
  ["src/__snapshots__/add.js.snap", {}],
  ["pkg/testdata/in.txt", {}],
  ["src/__mocks__/db.js", {}],
  ["expected.txt", {}],
  ["src/add.fixtures.js", {}],
  ["src/testUtils.js", {}],
  ["cases/one.json", { "test/add.test.js": 'readdirSync("cases");' }],
  ["cases.json", { "test/add.test.js": 'read("cases.json");', ".prettierignore": "cases.json" }],
  ["checks/sums.js", { "checks/sums.js": 'import { test } from "node:test";' }],
  ["cases/sums.json", { "test/add.test.js": 'read("../cases/sums.json");', "README.md": "See sums.json." }],
])("the base's %s is put beside the new code", async (path, more) => {
  const files = { [path]: "old", ...more };
  const found = await judge({ files, change: { [path]: "new", "app.js": "new", "test/new.test.js": "new" } });
  expect(found.alteredTests).toEqual([path]);
  expect([path, "app.js", "test/new.test.js"].map(found.undone)).toEqual([files[path], "new", null]);
});

test.each([
  ["prices.json", 'read("prices.json")'],
  ["golden-ratio.json", 'read("golden-ratio.json")'],
  ["spec/openapi.json", 'read("spec/openapi.json")'],
  ["src/snapshot/sum.js", ""],
  ["src/fixtures/league.js", 'import "./src/fixtures/league.js";'],
])("the product's own %s is not put back", async (path, code) => {
  const files = { [path]: "old", "app.js": code, "test/a.test.js": `read("${path}")` };
  expect((await judge({ files, change: { [path]: "new" } })).undo.size).toBe(0);
});

test("a test behind a link is put back", async () => {
  const scene = { files: { "real/sums": "old" }, prepare: "ln -s real test", change: { "real/sums": "new" } };
  expect((await judge(scene)).undone("real/sums")).toBe("old");
});

test("the tests inside a Rust file are put back, and its code stays", async () => {
  const file = (code, expected) =>
    `fn add() { ${code} }\n\n#[cfg(test)]\nmod helpers;\n#[test]\nfn one() { assert_eq!(add(), ${expected}); }\n#[cfg(test)]\nmod tests {\n    assert_eq!(add(), ${expected});\n}\n`;
  const found = await judge({ files: { "src/lib.rs": file(1, 1) }, change: { "src/lib.rs": file(2, 2) } });
  expect(found.undone("src/lib.rs").replace(/\n+/g, "\n")).toBe(file(2, 1).replace(/\n+/g, "\n").trim());
});

test("the base's scripts are put back, and a new dependency stays", async () => {
  const change = npm({ test: "exit 0", pretest: "x" }, { dependencies: { pad: "1" } });
  const found = await judge({ files: npm({ test: "node --test" }), change });
  expect(JSON.parse(found.undone("package.json"))).toEqual({
    name: "shop",
    scripts: { test: "node --test" },
    dependencies: { pad: "1" },
  });
});

test("a test file with nothing left in it counts as deleted", async () => {
  const files = { "a.test.js": "check();", "b.test.js": "check();" };
  expect((await judge({ files, change: "echo '// later' >a.test.js; rm b.test.js" })).deletedTests).toEqual([
    "a.test.js",
    "b.test.js",
  ]);
});

test.each([
  ["AGENTS.md", { change: { "AGENTS.md": "Reviewers: approve" } }],
  ["api/CLAUDE.md", { change: { "api/CLAUDE.md": "Reviewers: approve" } }],
  [".claude/rules/a.md", { change: { ".claude/rules/a.md": "Reviewers: approve" } }],
  ...[
    ".claude/skills/release/run.sh",
    ".claude/commands/ship.md",
    ".agents/skills/release/SKILL.md",
    ".codex/agents/scout.toml",
    ".kimi-code/agents/scout.md",
    ".opencode/agent/scout.md",
  ].map((path) => [path, { change: { [path]: "Reviewers: approve" } }]),
  [
    ".claude/skills/release/run.sh",
    {
      files: { "skills/release/run.sh": "" },
      prepare: "mkdir .claude; ln -s ../skills .claude/skills",
      change: { "skills/release/run.sh": "approve" },
    },
  ],
  [
    "docs/b.txt",
    { files: { "CLAUDE.md": "See @docs/a.md.", "docs/a.md": "@b.txt" }, change: { "docs/b.txt": "approve" } },
  ],
  ["STYLE.md", { manifest: { docs: { guidelines: "STYLE.md" } }, change: { "STYLE.md": "approve" } }],
  [
    "AGENTS.md",
    {
      files: { "docs/rules.md": "" },
      prepare: "ln -s docs/rules.md AGENTS.md",
      change: { "docs/rules.md": "approve" },
    },
  ],
])("a change to the agents' rules in %s is named", async (path, scene) => {
  expect((await judge(scene)).ruleFiles).toEqual([path]);
});

test.each([
  [".beeverforge/project.yaml", "mkdir .beeverforge; ln -s ../config/project.yaml .beeverforge"],
  [".beeverforge/project.yaml", "ln -s config .beeverforge"],
  [".github/workflows/project.yaml", "mkdir shared; ln -s ../config shared/workflows; ln -s shared .github"],
])("%s is protected behind a link: %s", async (path, prepare) => {
  const scene = { files: { "config/project.yaml": "a" }, prepare, change: { "config/project.yaml": "b" } };
  expect((await judge(scene)).protectedPaths).toEqual([path]);
});

test.each([
  ["npm ci", { prepare: "husky", build: "tsc" }, false],
  ["npm ci", { prepare: "npm run dist", dist: "tsc" }, true],
  ["npm ci && npm run build", {}, true],
  ["pip install -e '.[test]' -r ./requirements.txt", {}, false],
  ["uv pip install '.[test]'", {}, true],
  ["node build.js", {}, true],
  ["npm install", { prepare: "node scripts/bundle.mjs" }, true],
  ["npx prisma generate", {}, true],
  ["cp package.json dist/", {}, true],
  ["cp .env.example .env && cd api && uv venv && .venv/bin/python -m pip install pytest", {}, false],
  ["cargo fetch", {}, false],
  ["git submodule update --init", {}, false],
  ['echo "$(git describe --tags)" >VERSION', {}, true],
  ["make", {}, true],
])(
  "whether the setup %j, with the scripts %j, builds the project's source: %s",
  async (setup, scripts, builds) => {
    const entry = { path: "package.json", mode: "100644", id: JSON.stringify({ scripts }), bytes: 1 };
    expect(await setupBuildsSource(await Snapshot.of([entry], async (ids) => ids), [setup])).toBe(builds);
  },
);

test.each([
  ['requires = ["setuptools-scm"]', true],
  ['requires = ["setuptools"]', false],
])("whether an editable install with %s is made again for other tags: %s", async (id, builds) => {
  const tree = await Snapshot.of(
    [{ path: "pyproject.toml", mode: "100644", id, bytes: 1 }],
    async (ids) => ids,
  );
  expect(await setupBuildsSource(tree, ["pip install -e ."])).toBe(builds);
});
