import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRepository, MANIFEST, repositoryAt } from "../support/repository.ts";

export function initTests(factory) {
  async function added(name) {
    const repo = createRepository(join(factory.dir, name), { Makefile: "test:\n\ttrue\n", "a.txt": "a" });
    const { stderr } = await factory.cli([
      "project",
      "add",
      name,
      name,
      "--box",
      "process",
      "--command",
      "true",
    ]);
    return { repo, stderr };
  }

  test("each command names the next, and the commit leaves uncommitted work alone", async () => {
    const { repo, stderr } = await added("fresh");
    expect(stderr).toContain("beeverforge project init fresh");
    repo.write({ "a.txt": "staged", "new.txt": "untracked" });
    repo.git("add", "a.txt");
    repo.write({ "a.txt": "unstaged" });
    const [start, status] = [repo.tip(), repo.git("status", "--porcelain")];

    const shown = await factory.cli(["project", "init", "fresh"]);
    expect([shown.stderr, repo.tip()]).toEqual([
      expect.stringContaining("project init fresh --commit"),
      start,
    ]);
    const committed = await factory.cli(["project", "init", "fresh", "--commit"]);
    expect(committed.stderr).toContain("beeverforge doctor fresh --prove");
    expect([repo.onDisk(MANIFEST), repo.git("diff", "--name-only", start, "main")]).toEqual([
      shown.stdout,
      MANIFEST,
    ]);
    expect([repo.git("status", "--porcelain"), repo.git("show", ":a.txt"), repo.onDisk("a.txt")]).toEqual([
      status,
      "staged",
      "unstaged",
    ]);

    const proved = await factory.cli(["doctor", "fresh", "--prove"]);
    expect(proved.stdout).toMatch(/^ok +fresh: gate test/m);
    expect(proved.stderr).toContain("beeverforge card create fresh");
  });

  test("a manifest is never overwritten unseen, whether it is committed or not", async () => {
    const shop = await factory.project();
    const { name, repo } = shop;
    const manifest = "\uFEFFvalidate:\r\n  test: make\r\n";
    const propose = (more) => factory.act("project.propose", { name, manifest, commit: true, ...more });
    const replaces = (await factory.act("project.init", { name })).committed.id;
    await expect(propose()).rejects.toThrow("a manifest already");
    await expect(propose({ replaces, commit: false })).rejects.toThrow("nothing was done");
    await expect(propose({ replaces, manifest: "validat: {}" })).rejects.toThrow("validat");
    repo.write({ [MANIFEST]: "# mine\n" });
    await expect(propose({ replaces })).rejects.toThrow("is as it was");
    expect(repo.onDisk(MANIFEST)).toBe("# mine\n");

    repo.git("checkout", "--", ".");
    await Promise.all([propose({ replaces }), propose({ replaces })]);
    expect([repo.onDisk(MANIFEST), repo.git("rev-list", "--count", "main")]).toEqual([
      "validate:\n  test: make\n",
      "2",
    ]);
  });

  test("a folder needs no factory and no git, and an ignored lock file does not count", async () => {
    const init = (cwd, ...args) => factory.cli(["project", "init", ...args], { env: {}, cwd });
    const scripts = JSON.stringify({ scripts: { test: "node --test" } });
    const plain = join(factory.dir, "plain");
    mkdirSync(plain);
    writeFileSync(join(plain, "package.json"), Buffer.from(`\uFEFF${scripts}\r\n`, "utf16le"));
    const { stdout } = await init(plain, "--write");
    expect([stdout, repositoryAt(plain).onDisk(MANIFEST)]).toEqual([
      expect.stringContaining("npm test"),
      stdout,
    ]);
    expect((await init(plain, "--write", "--json")).json().error.remedy).toContain("--replace");

    const files = { "package.json": scripts, ".gitignore": "package-lock.json", "package-lock.json": "{}" };
    createRepository(join(factory.dir, "ignoring"), files);
    expect((await init(factory.dir, "ignoring")).stdout).toBe(stdout);
  });
}
