import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startFactory } from "../support/factory.ts";
import { createRepository, MANIFEST } from "../support/repository.ts";

async function shopWith(files) {
  const factory = await startFactory();
  onTestFinished(factory.stop);
  const repo = createRepository(join(factory.dir, "shop"), files);
  await factory.act("project.add", { name: "shop", repo: repo.path, box: "process", command: "true" });
  const init = (...args) => factory.cli(["project", "init", "shop", "--prove", "--commit", ...args]);
  return { factory, repo, init };
}

test("a drafted manifest passes the repository's Prettier, whatever its quotes and indents", async () => {
  const prettier = resolve("tests/node_modules/prettier/bin/prettier.cjs");
  const { factory, repo, init } = await shopWith({
    ".prettierrc": '{ "singleQuote": true, "tabWidth": 4 }\n',
    ".github/workflows/ci.yml": `on: pull_request
env:
    QUIET: 'true'
jobs:
    test:
        runs-on: ubuntu-latest
        steps:
            - run: node --test
            - run: npm run format:check
`,
    "package.json": `{\n    "scripts": {\n        "format:check": "node ${prettier} --check ."\n    }\n}\n`,
    "shop.test.mjs": "import test from 'node:test';\n\ntest('opens', () => {});\n",
  });

  expect(await init()).toMatchObject({ code: 0 });
  expect(repo.show(MANIFEST)).toContain('QUIET: "true"');
  const { code, stdout } = await factory.cli(["doctor", "shop", "--prove"]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/ok +shop: gate format/)]);
});

test("a gate that objects to the manifest's own file is red before the commit, and no other sees a change", async () => {
  const { factory, repo, init } = await shopWith({ "shop.yaml": "# Licence: MIT\n" });
  const file = join(factory.dir, "draft.yaml");
  const draft = `validate:
  test: test -z "$(git status --porcelain)"
  licence: for it in $(git ls-files '*.yaml'); do grep -q '^# Licence' "$it" || exit 1; done
`;
  const before = repo.tip();

  writeFileSync(file, draft);
  const red = await init("--file", file);
  expect(red.stderr).toMatch(/ok +shop: gate test.*failed +shop: gate licence/s);
  expect([red.code, repo.tip()]).toEqual([1, before]);

  writeFileSync(file, `# Licence: MIT\n${draft}`);
  expect(await init("--file", file)).toMatchObject({ code: 0 });
  expect(repo.git("rev-list", "--count", `${before}..main`)).toBe("1");
});
