import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { startDeployer } from "../support/deployer.ts";
import { sharedFactory } from "../support/factory.ts";
import { plainManifest } from "../support/project.ts";
import { repositoryAt } from "../support/repository.ts";
import { commitlint, newSshKey } from "../support/signing.ts";
import { eventually } from "../support/waiting.ts";

const TITLE = "fix(http): add a timeout";
const AUTHOR = "Zoë Bot <bot@example.test>";
const signing = { author: AUTHOR, signOff: true, signingKey: "SIGNING_KEY" };

describe("the factory's commits", () => {
  const factory = sharedFactory();
  let key = null;
  beforeAll(async () => {
    key = newSshKey(factory.dir);
    await factory.act("credential.set", {
      name: "SIGNING_KEY",
      value: key.privateKey.replaceAll("\n", "\r\n"),
    });
    await factory.cli(["person", "author", "Ada Lovelace <ada@example.test>"]);
  });

  /** Moves a project to a bare copy of its repository. `commit` is then a person's push to main. */
  async function onBare({ name, repo }) {
    const bare = repositoryAt(`${repo.path}.git`);
    repo.git("clone", "--quiet", "--bare", repo.path, bare.path);
    await factory.act("project.set", { name, repo: bare.path });
    function commit(files, message) {
      repo.git("pull", "--quiet", bare.path, "main");
      const made = repo.commit(files, message);
      repo.git("push", "--quiet", bare.path, "main");
      return made;
    }
    return { ...bare, commit };
  }

  test.concurrent.each([
    ["merge", "checkout", 5],
    ["squash", "bare", 1],
    ["rebase", "checkout", 3],
  ])(
    "by %s in a %s repository, all is signed and conventional, and can be released and reverted",
    async (mergeMethod, kind, count) => {
      const deployer = await startDeployer();
      const shop = await factory.project({
        settings: { ...signing, mergeMethod },
        agent: {
          implement: "touch added broken",
          repair: "rm broken; touch mended",
          conflict: "echo both >shared",
          adjust: "echo agent >shared",
        },
      });
      shop.repo.git("tag", "v1.0.0");
      const repo = kind === "bare" ? await onBare(shop) : shop.repo;
      deployer.follow(repo);
      const { committed } = await factory.act("project.init", { name: shop.name });
      const manifest = stringify({ ...plainManifest, environments: deployer.environments() });
      await factory.act("project.propose", {
        name: shop.name,
        manifest,
        replaces: committed.id,
        commit: true,
      });

      const card = await shop.card(TITLE);
      await card.waitsOn("merge");
      await card.answer("adjust", { note: "More" });
      await card.waitsOn("merge");
      repo.commit({ shared: "person\n" }, "docs: share");
      await card.answer("merge");
      const { head } = await card.waitsOn("merge");
      const before = repo.tip();
      await card.answer("merge");
      await card.waitsOn("promote");
      expect(repo.git("diff", head, "main")).toBe("");
      expect(repo.git("log", "--format=%s", `${before}..main`).split("\n")).toHaveLength(count);
      expect(repo.merges()).toEqual(mergeMethod === "merge" ? [TITLE] : []);
      expect(repo.git("log", "-1", "--format=%s%n%(trailers)", "main").split("\n")).toEqual([
        TITLE,
        `BeeverForge-Card: ${card.id}`,
        "Co-authored-by: Ada Lovelace <ada@example.test>",
        `Signed-off-by: ${AUTHOR}`,
      ]);
      await card.answer("approve");
      await card.ends("done");
      key.verify(repo, "tag", "v1.0.1");
      expect(repo.git("tag", "--list", "--format=%(taggername) %(taggeremail)", "v1.0.1")).toBe(AUTHOR);

      const revert = shop.at((await card.act("card.revert")).id);
      await revert.waitsOn("merge");
      repo.commit({ later: "kept" }, "docs: say more");
      await revert.answer("merge");
      await revert.waitsOn("promote");
      expect(repo.git("diff", "--name-only", before, "main")).toBe("later");
      expect(repo.git("log", "-1", "--format=%B", "main")).toContain(
        `Revert "${TITLE}"\n\nThis reverts commit ${repo.tip("v1.0.1")}.`,
      );

      const log = repo.git(
        "log",
        "--format=%H|%an <%ae>|%cn <%ce>|%(trailers:key=Signed-off-by,valueonly,separator=)",
        "v1.0.0..main",
      );
      const ours = log
        .split("\n")
        .filter((line) => !line.includes("Tester"))
        .map((line) => line.split("|"));
      expect(new Set(ours.flatMap(([, ...people]) => people))).toEqual(new Set([AUTHOR]));
      key.verify(repo, "commit", ...ours.map(([commit]) => commit));
      expect(commitlint(repo, "v1.0.0")).toBe("");
      if (kind === "checkout") expect(repo.git("status", "--porcelain")).toBe("");
    },
  );

  test.concurrent("a rebase keeps a person's commit as theirs", async () => {
    const shop = await factory.project({ settings: { ...signing, mergeMethod: "rebase" } });
    const card = await shop.card(TITLE);
    shop.repo.git("switch", "--quiet", (await card.waitsOn("merge")).branch);
    shop.repo.commit({ mine: "" }, "test: add a case");
    shop.repo.git("switch", "--quiet", "main");
    shop.repo.commit({ other: "" }, "docs: say more");
    await card.answer("merge");
    await card.waitsOn("merge");
    await card.answer("merge");
    await card.ends("done");
    expect(shop.repo.git("log", "-3", "--format=%an, %cn, %s").split("\n")).toEqual([
      "Tester, Zoë Bot, test: add a case",
      `Zoë Bot, Zoë Bot, ${TITLE}`,
      "Tester, Tester, docs: say more",
    ]);
    key.verify(shop.repo, "commit", "main", "main^");
  });

  test.concurrent("a branch follows the pattern, avoids what blocks it, and is each job's own", async () => {
    const shop = await factory.project();
    shop.repo.git("branch", "beeverforge");
    const first = await (await shop.card()).waitsOn("merge");
    expect(first.branch).toBe(`beeverforge-1-${first.id}`);

    await factory.act("project.set", { name: shop.name, branchPattern: "feature/{issue}-{slug}" });
    const card = await shop.card(TITLE);
    expect((await card.waitsOn("merge")).branch).toBe("feature/2-add-a-timeout");
    await card.answer("discard");
    await card.ends("discarded");
    shop.repo.git("branch", "-D", "feature/2-add-a-timeout");
    await card.act("card.move", { column: "todo" });
    const again = await eventually(async () => {
      const { job } = await card.show();
      return job?.wait?.cause === "merge" && job;
    });
    expect(again.branch).toBe(`feature/2-add-a-timeout-${again.id}`);
    await shop.at(1).answer("merge");
    await shop.at(1).ends("done");
    expect(shop.repo.branches()).toEqual(["beeverforge", again.branch, "main"]);
  });

  test.concurrent("a key that cannot sign, or that a box would get, is refused", async () => {
    const { name } = await factory.project({ settings: signing });
    const other = await factory.project();
    const set = (project, settings) => factory.act("project.set", { name: project, ...settings });
    const locked = newSshKey(factory.dir, "-N", "open sesame");
    await expect(set(name, { signingKey: "LOCKED", secrets: { LOCKED: locked.privateKey } })).rejects.toThrow(
      "has a passphrase",
    );
    await expect(
      factory.act("credential.set", { name: "SIGNING_KEY", value: key.publicKey }),
    ).rejects.toThrow("is a public key");
    const lent = [
      { credentials: ["SIGNING_KEY"] },
      { gateCredentials: ["SIGNING_KEY"] },
      { box: "container", setupCredentials: ["SIGNING_KEY"] },
      { roles: { review: { credential: "SIGNING_KEY" } } },
    ];
    for (const settings of lent)
      for (const project of [name, other.name])
        await expect(set(project, settings)).rejects.toThrow("stays in the worker");
    await expect(set(name, { author: "bot@example.test" })).rejects.toThrow("a name and an address");
    await expect(set(name, { branchPattern: "fix/{slug}" })).rejects.toThrow("a branch of its own");
  });

  test.concurrent("a missing key holds the job before a pass, and after one without losing its work", async () => {
    const shop = await factory.project({
      settings: { signingKey: "LATE_KEY" },
      agent: { implement: "hold working; echo hello >hello.txt" },
    });
    expect(shop.checks).toContainEqual(expect.objectContaining({ name: "signing key", status: "failed" }));
    const card = await shop.card();
    expect((await card.waitsOn("credentials")).wait.message).toContain("LATE_KEY is not set");
    expect(shop.agent.launches()).toEqual([]);
    const store = () => factory.act("credential.set", { name: "LATE_KEY", value: key.privateKey });
    await store();
    await eventually(() => shop.agent.holding("working"));
    await factory.act("credential.remove", { name: "LATE_KEY" });
    shop.agent.release("working");
    expect((await card.waitsOn("credentials")).wait.message).toContain("LATE_KEY is not set");
    await store();
    await card.answer("resume");
    const { head } = await card.waitsOn("merge");
    key.verify(shop.repo, "commit", head);
    expect([shop.repo.show("hello.txt", head), shop.agent.launches()]).toEqual(["hello", ["implement"]]);
  });

  test("a squash is made once, although the worker dies in it and its lines change at once", async () => {
    const shop = await factory.project({ settings: { ...signing, mergeMethod: "squash" } });
    const repo = await onBare(shop);
    const card = await shop.card(TITLE);
    await card.waitsOn("merge");
    const [hook, held, free] = ["hooks/post-receive", "held", "free"].map((name) => join(repo.path, name));
    writeFileSync(
      hook,
      `#!/bin/sh\nmkdir held || exit 0\nwhile [ -e held ] && [ ! -e free ]; do sleep 0.1; done\n`,
    );
    chmodSync(hook, 0o755);
    await card.answer("merge");
    await eventually(() => existsSync(held));
    const squash = repo.tip();
    repo.commit({ "hello.txt": "changed\n" }, "fix: change it");
    await factory.kill("worker");
    writeFileSync(free, "");
    expect((await card.ends("done")).head).toBe(squash);
    expect(repo.git("log", "--format=%s", "main").split("\n")).toEqual(["fix: change it", TITLE, "Start"]);
  });

  test("the key is in no file of the installation, and in none of its output", () => {
    const secretLine = key.privateKey.split("\n")[3];
    const holders = execFileSync("grep", ["-rlF", "-e", secretLine, factory.dir], { encoding: "utf8" });
    expect(holders.trim()).toBe(key.file);
    expect(factory.output).not.toContain(secretLine);
  });
});
