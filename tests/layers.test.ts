import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const mayImport = {
  core: [],
  db: ["core"],
  adapters: ["core", "db"],
  sandbox: ["core"],
  functions: ["core", "db", "adapters"],
  actions: ["core", "db", "adapters"],
  roles: ["core", "db", "actions"],
  addons: [],
  app: ["core", "actions", "main"],
  cli: ["core", "main"],
  main: ["core", "db", "adapters", "sandbox", "functions", "actions", "roles"],
};

test("the linter refuses exactly the imports that cross the layers the wrong way", () => {
  const dir = mkdtempSync(join(tmpdir(), "beeverforge-layers-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  copyFileSync("biome.json", join(dir, "biome.json"));
  const wrong = [];
  function sample(path, from, allowed) {
    mkdirSync(join(dir, path, ".."), { recursive: true });
    writeFileSync(join(dir, path), `import { it } from "${from}";\n\nexport const used = it;\n`);
    if (!allowed) wrong.push(path);
  }
  for (const [layer, allowed] of Object.entries(mayImport)) {
    for (const other of Object.keys(mayImport).filter((it) => it !== layer)) {
      sample(`${layer}/${other}.ts`, `../${other}/it.ts`, allowed.includes(other));
      sample(`${layer}/a/b/${other}.ts`, `../../../${other}/deep/it.ts`, allowed.includes(other));
    }
  }
  sample("core/files.ts", "node:fs", false);

  const args = ["lint", "--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none"];
  const { stdout } = spawnSync(resolve("node_modules/.bin/biome"), args, { cwd: dir, encoding: "utf8" });
  const refused = [...stdout.matchAll(/^::error title=lint.*?file=(.*?),/gm)].map(([, file]) =>
    file.replace(/^.*layers-\w+\//, ""),
  );
  expect(refused.sort()).toEqual(wrong.sort());
});
