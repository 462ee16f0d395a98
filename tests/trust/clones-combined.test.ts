import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { objectPath } from "../../core/formats/lfs-pointer.ts";
import { lfsFilters } from "../../sandbox/git/lfs-filters.ts";
import { describeWith } from "../support/components.ts";
import { sharedFactory } from "../support/factory.ts";
import { commitInLfs, LFS, link, oidOf, pointerOf } from "../support/linked.ts";
import { createRepository, repositoryAt } from "../support/repository.ts";

const refuseLargeFiles = `#!/bin/sh
while read old new ref; do
  git rev-list --objects $new --not --all 2>/dev/null | cut -c1-40 | git cat-file --batch-check='%(objectsize)' |
    grep -qE '^[0-9]{5}' && { echo "A file is too large"; exit 1; }
done
exit 0
`;

describeWith(["git-lfs"], "submodules and Git LFS with the rest of a job", () => {
  const factory = sharedFactory();
  const stored = (repo, folder, content) => repo.onDisk(`${folder}/objects/${objectPath(oidOf(content))}`);

  test("a takeover whose push is refused goes back to the agent, whose new pattern puts the file in Git LFS", async () => {
    const shop = await factory.project({
      agent: { implement: "seq 5000 >dump.csv", adjust: `echo '*.csv ${LFS}' >.gitattributes` },
    });
    const bare = repositoryAt(`${shop.repo.path}.git`);
    shop.repo.git("clone", "--quiet", "--bare", ".", bare.path);
    writeFileSync(join(bare.path, "hooks/pre-receive"), refuseLargeFiles, { mode: 0o755 });
    await factory.act("project.set", { name: shop.name, repo: bare.path });
    const card = await shop.card();
    await card.waitsOn("forge");
    await expect(card.act("card.take")).rejects.toThrow(/A file is too large/);
    await card.answer("resume");
    expect((await card.waitsOn("forge")).wait.message).toContain("could not be pushed for");
    await card.answer("adjust", { note: "Use Git LFS." });

    const { branch } = await card.waitsOn("merge");
    const dump = execFileSync("seq", ["5000"], { encoding: "utf8" });
    expect([bare.show("dump.csv", branch), stored(bare, "lfs", dump)]).toEqual([pointerOf(dump), dump]);
    expect(shop.agent.launches()).toEqual(["implement", "adjust"]);
  });

  test("a conflict's box has both sides of an LFS file, the later commit of a submodule, and the new base's submodules and patterns", async () => {
    const shop = await factory.project({
      settings: { mergeMethod: "rebase" },
      manifest: { validate: { test: "git diff --stat origin/HEAD...HEAD" } },
      agent: {
        implement: "echo ours >list.csv; echo raw >late.dat; git -C lib checkout -q v2",
        conflict: `cat lib/l.txt new/l.txt >seen.txt
          for side in 1 2; do git cat-file --filters HEAD^$side:list.csv; done >list.csv`,
      },
    });
    const lib = createRepository(join(factory.dir, "lib"), { "l.txt": "1\n" });
    const other = createRepository(join(factory.dir, "other"), { "l.txt": "new\n" });
    commitInLfs(shop.repo, "*.csv", { "list.csv": "old\n" });
    link(shop.repo, "lib", "../lib", lib.tip());
    lib.git("tag", "v2", lib.commit({ "l.txt": "2\n" }));
    const card = await shop.card();
    await card.waitsOn("merge");
    commitInLfs(shop.repo, "*.dat", { "list.csv": "theirs\n" });
    link(shop.repo, "lib", "../lib", lib.commit({ "l.txt": "3\n" }));
    link(shop.repo, "new", "../other", other.tip());
    for (const mirror of factory.cachesOf(shop.name).mirrors) rmSync(mirror, { recursive: true });

    await card.answer("merge");
    await card.waitsOn("merge");
    await card.answer("merge");
    await card.ends("done");
    expect(["list.csv", "seen.txt"].map(shop.repo.onDisk)).toEqual(["ours\ntheirs\n", "3\nnew\n"]);
    expect(shop.repo.git("rev-parse", "main:lib")).toBe(lib.tip());
    expect([shop.repo.show("late.dat"), shop.repo.onDisk("late.dat")]).toEqual([pointerOf("raw\n"), "raw\n"]);
  });

  test("without git-lfs too, a conflict between pointers keeps its markers", () => {
    const repo = createRepository(join(factory.dir, "marked"), {});
    repo.write({ [`.git/lfs/objects/${objectPath(oidOf("b"))}`]: "b" });
    const [[head, ours, size], [, theirs]] = ["a", "b"].map((it) => pointerOf(it).split("\n"));
    const marked = [head, "<<<<<<< a", ours, "=======", theirs, ">>>>>>> b", size].join("\n");
    const smudge = (input) =>
      execFileSync("sh", ["-c", lfsFilters.smudge.replaceAll("%%", "%")], {
        cwd: repo.path,
        input,
      }).toString();
    expect([marked, pointerOf("b")].map(smudge)).toEqual([marked, "b"]);
  });

  test("a file that leaves Git LFS has its content, a submodule's object is uploaded, and a lost one spoils no checkout", async () => {
    const shop = await factory.project({
      agent: {
        // Once the index is newer than the files, git does not read them again.
        implement: `sleep 1; git update-index --refresh; git mv moved.bin moved.dat; sleep 1; git update-index --refresh
          echo '*.bin ${LFS}' >.gitattributes; git -C lib show HEAD:l.bin >copy.bin`,
      },
    });
    const lib = createRepository(join(factory.dir, "assets"), {});
    commitInLfs(lib, "*.bin", { "l.bin": "asset\n" });
    commitInLfs(shop.repo, "*.csv", { "list.csv": "list\n" });
    commitInLfs(shop.repo, "*.bin", { "moved.bin": "moved\n" });
    link(shop.repo, "lib", "../assets", lib.tip());
    const card = await shop.card();
    const { branch } = await card.waitsOn("merge");
    expect(["list.csv", "moved.dat", "copy.bin"].map((name) => shop.repo.show(name, branch))).toEqual([
      "list",
      "moved",
      pointerOf("asset\n"),
    ]);
    expect(stored(shop.repo, ".git/lfs", "asset\n")).toBe("asset\n");

    // Git would stop halfway through the working tree.
    rmSync(join(shop.repo.path, ".git/lfs/objects", objectPath(oidOf("asset\n"))));
    await card.answer("merge");
    expect((await card.waitsOn("forge")).wait.message).toMatch(/could not be checked out.*copy\.bin/s);
    expect(shop.repo.git("status", "--porcelain")).toBe("");
  });
});
