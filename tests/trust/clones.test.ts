import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { fetchObjects, uploadObjects } from "../../adapters/git/clone/lfs-transfer.ts";
import { Mirror } from "../../adapters/git/mirror.ts";
import { objectPath } from "../../core/formats/lfs-pointer.ts";
import { scratchFolder } from "../support/boxes.ts";
import { describeWith } from "../support/components.ts";
import { sharedFactory } from "../support/factory.ts";
import { commitInLfs, link, oidOf, pointerOf } from "../support/linked.ts";
import { startProxy } from "../support/proxy.ts";
import { createRepository, repositoryAt } from "../support/repository.ts";
import { eventually } from "../support/waiting.ts";

describeWith(["git-lfs"], "repositories with tags, submodules and Git LFS", () => {
  const factory = sharedFactory();
  // Every job here runs for a user who has this setting.
  beforeAll(() => writeFileSync(join(factory.dir, ".gitconfig"), "[safe]\nbareRepository = explicit\n"));
  const failures = async ({ name }) => (await factory.cli(["doctor", name])).stdout;

  test("what a clone would lack is named before any pass, and the card then merges", async () => {
    const shop = await factory.project({
      manifest: {
        validate: { test: "git describe --tags && grep -q library lib/l.txt && grep -q large old.bin" },
      },
      settings: { diagnosis: true },
      agent: {
        implement:
          "head -c 5000000 /dev/zero >zeros.bin; echo fresh | gzip -n >new.bin; echo larger >old.bin",
      },
    });
    const lib = createRepository(join(factory.dir, "lib"), { "l.txt": "library\n" });
    commitInLfs(shop.repo, "*.bin", { "old.bin": "large\n" });
    link(shop.repo, "lib", "../lib", lib.tip());
    shop.repo.git("tag", "v1.0.0");
    const object = join(shop.repo.path, ".git/lfs/objects", objectPath(oidOf("large\n")));
    for (const path of [object, lib.path]) renameSync(path, `${path}-away`);

    const card = await shop.card();
    for (const [path, named] of [
      [object, /Git LFS object of old\.bin could not be fetched.*git lfs push --all/s],
      [lib.path, /submodule lib could not be fetched from .*correct \.gitmodules/s],
    ]) {
      const { wait } = await card.waitsOn("error");
      expect(wait.message).toMatch(named);
      expect(await failures(shop)).toMatch(named);
      await eventually(
        async () =>
          (
            await factory.sql`select from work where kind = 'attend' and project = ${shop.name} and due_at is not null`
          ).length === 0,
      );
      expect([shop.agent.launches(), (await card.act("lead.thread")).exchanges]).toEqual([[], []]);
      renameSync(`${path}-away`, path);
      await card.answer("resume");
    }

    expect(JSON.stringify(await card.waitsOn("merge"))).toContain("new.bin (in Git LFS)");
    expect(shop.agent.launches()).toEqual(["implement"]);
    await card.answer("merge");
    await card.ends("done");
    expect(shop.repo.show("old.bin")).toBe(pointerOf("larger\n"));
    expect(shop.repo.onDisk("old.bin")).toBe("larger\n");
    expect(shop.repo.git("lfs", "fsck")).toContain("OK");
  });

  test("a secret in a Git LFS file stays here, and the repaired file outlives the mirror", async () => {
    const leaked = `token=ghp_${"aB3dE5gH7jK9".repeat(3)}\n`;
    const shop = await factory.project({
      manifest: { recovery_max_attempts: 0 },
      agent: { implement: `printf '${leaked}' >data.csv`, repair: "echo clean >data.csv; touch broken" },
    });
    commitInLfs(shop.repo, "*.csv", {});
    const bare = repositoryAt(`${shop.repo.path}.git`);
    shop.repo.git("clone", "--quiet", "--bare", ".", bare.path);
    await factory.act("project.set", { name: shop.name, repo: bare.path });
    const card = await shop.card();
    expect((await card.waitsOn("secret")).wait.message).toMatch(/token in data\.csv/i);
    await card.answer("resume");
    await card.waitsOn("gates");
    for (const mirror of factory.cachesOf(shop.name).mirrors) rmSync(mirror, { recursive: true });

    const { branch } = await card.act("card.take");
    expect(bare.show("data.csv", branch)).toBe(pointerOf("clean\n"));
    const stored = (content) => bare.onDisk(`lfs/objects/${objectPath(oidOf(content))}`);
    expect([stored("clean\n"), stored(leaked)]).toEqual(["clean\n", null]);
  });

  test("a SHA-256 repository and a blobless clone each get their own remedy", async () => {
    const add = (repo) => factory.act("project.add", { name: "odd", repo, box: "process", command: "true" });
    const modern = repositoryAt(join(factory.dir, "modern"));
    mkdirSync(modern.path);
    modern.git("init", "--quiet", "--object-format=sha256", "--initial-branch=main");
    modern.commit({ "a.txt": "1" });
    await expect(add(modern.path)).rejects.toMatchObject({
      message: expect.stringContaining("is a SHA-256 repository"),
    });

    const whole = createRepository(join(factory.dir, "whole"), { "a.txt": "1" });
    whole.commit({ "a.txt": "2" });
    whole.git("config", "uploadpack.allowFilter", "true");
    const partial = join(factory.dir, "partial");
    whole.git("clone", "--quiet", "--filter=blob:none", `file://${whole.path}`, partial);
    const { message, remedy } = await add(partial).catch((error) => error);
    expect(message).toContain("is a partial clone");
    execFileSync("sh", ["-c", remedy.replace("Run this there: ", "")], { cwd: partial, stdio: "pipe" });
    await add(partial);
  });
});

describeWith(["git-lfs"], "a Git LFS server that redirects", () => {
  test("the token does not follow, and a refused upload is named", async () => {
    const folder = scratchFolder();
    // Each proxy answers every request itself.
    const [own, other] = await Promise.all([startProxy(""), startProxy("")]);
    onTestFinished(() => Promise.all([own.stop(), other.stop(), rmSync(folder, { recursive: true })]));
    own.spoil(/./, { status: 307, headers: { location: `${other.url}/objects/batch` } }, Infinity);
    other.spoil(/./, { status: 404 }, Infinity);
    const repo = createRepository(join(folder, "shop"), { "a.bin": "a" });
    const mirror = new Mirror(join(repo.path, ".git"));
    const remote = { url: `${own.url}/team/shop.git`, access: { header: "Basic dG9rZW4=" } };
    const objects = [{ oid: oidOf("a"), size: 1, blob: repo.git("rev-parse", "HEAD:a.bin") }];

    const repository = { remote, trusted: repo.tip() };
    expect((await fetchObjects(mirror, remote, repository, objects)).missing).toEqual(objects);
    await expect(uploadObjects(mirror, repository, objects)).rejects.toThrow(
      /did not take the change's Git LFS/,
    );
    const tokensAt = (proxy) => new Set(proxy.requests(/./).map(({ authorization }) => authorization));
    expect([own, other].map(tokensAt)).toEqual([new Set([remote.access.header]), new Set([undefined])]);
  });
});
