import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { says } from "../support/agent.ts";
import { onBothEngines } from "../support/factory.ts";
import { plainManifest } from "../support/project.ts";
import { MANIFEST, repositoryAt } from "../support/repository.ts";
import { eventually } from "../support/waiting.ts";

const auto = { merge_policy: "auto" };
const RELEASE = "release/1.x";
const naming = (branch) => `---\nbase_branch: ${branch}\n---\n\nFix it.`;

/** The release branch gets `files`, and main moves on without it. */
function branchOff({ repo }, files = {}, ...removed) {
  repo.git("switch", "--quiet", "--create", RELEASE);
  if (removed.length > 0) repo.git("rm", "--quiet", ...removed);
  repo.commit(files);
  repo.git("switch", "--quiet", "main");
  return repo.commit({ "next.txt": "only for version 2\n" });
}

onBothEngines("other branches", (factory) => {
  test.concurrent("a card for a release branch has its gates, is merged by a person, ends there, and is reverted there", async () => {
    const released = { ...auto, environments: { prod: { health_url: "http://127.0.0.1:1/" } } };
    const shop = await factory.project({ manifest: released });
    const main = branchOff(shop, {
      [MANIFEST]: { ...plainManifest, ...released, validate: { test: "true", old: "test ! -e next.txt" } },
    });
    const input = { project: shop.name, title: "Fix", base: RELEASE, todo: true };
    const card = shop.at((await factory.act("card.create", input)).id);
    const { wait, gates } = await card.waitsOn("merge");
    expect(wait.message).toContain(`Merge it into ${RELEASE}?`);
    expect(wait.message).toContain(`${RELEASE} is not the project's base branch`);
    expect(gates.map(({ name }) => name)).toEqual(["test", "old"]);
    await card.answer("merge");
    await card.ends("done");
    expect([shop.repo.show("hello.txt", RELEASE), shop.repo.tip(), shop.repo.tags()]).toEqual([
      "hello",
      main,
      [],
    ]);
    expect((await card.show()).delivery).toMatchObject({ state: "delivered", branch: RELEASE });

    const revert = shop.at((await card.act("card.revert")).id);
    await revert.waitsOn("merge");
    await revert.answer("merge");
    await revert.ends("done");
    expect([shop.repo.show("hello.txt", RELEASE), shop.repo.tip()]).toEqual([null, main]);
    await eventually(async () => (await card.show()).delivery.state === "reverted");
  });

  test.concurrent("the parts of a split keep its branch, which goes by the default branch's manifest if it has none", async () => {
    const children = ["One", "Two"].map((title) => ({ title, body: "Do it." }));
    const shop = await factory.project({
      manifest: { preflight: { enabled: true }, split_to_todo: false },
      agent: { size: says({ verdict: "split", children }) },
    });
    branchOff(shop, {}, MANIFEST);
    const job = await (await shop.card("Fix", naming(`origin/${RELEASE}`))).ends("split");
    expect([job.baseBranch, job.children.length]).toEqual([RELEASE, 2]);
    for (const id of job.children)
      expect((await shop.at(id).show()).body).toContain(`base_branch: ${RELEASE}\n`);
  });

  test.concurrent("a branch that is missing, or is a job's own, is named before any pass", async () => {
    const shop = await factory.project();
    branchOff(shop);
    const first = await shop.card("First", naming("main"));
    const { branch, wait } = await first.waitsOn("merge");
    expect(wait.message).not.toContain("not the project's base branch");

    const card = await shop.card("Second", naming("release/9.x"));
    expect((await card.waitsOn("base_branch")).wait.message).toContain(
      `release/9.x, which the repository does not have. It has ${RELEASE}.`,
    );
    await card.act("card.edit", { body: naming(branch) });
    await card.answer("resume");
    expect((await card.waitsOn("base_branch")).wait.message).toContain(`write "Depends on #${first.id}"`);
    expect(shop.agent.launches()).toEqual(["implement"]);

    const create = (more) => factory.act("card.create", { project: shop.name, title: "Third", ...more });
    await expect(create({ base: "--force" })).rejects.toThrow(/Give a branch's name/);
    await expect(create({ base: "main", body: naming(RELEASE) })).rejects.toThrow(/another base branch/);
  });

  test.concurrent("work that moves to another branch takes none of its old base along", async () => {
    const shop = await factory.project();
    const main = branchOff(shop);
    const card = await shop.card();
    await card.waitsOn("merge");
    await card.act("card.edit", { body: naming(RELEASE) });
    expect((await card.waitsOn("base_branch")).wait.message).toContain(`Build it on ${RELEASE} instead?`);
    await card.answer("continue");
    expect((await card.waitsOn("merge")).change.files).toBe(1);
    await card.answer("merge");
    await card.ends("done");
    expect(["hello.txt", "next.txt"].map((name) => shop.repo.show(name, RELEASE))).toEqual(["hello", null]);
    expect(shop.repo.git("rev-list", RELEASE)).not.toContain(main);
  });

  test.concurrent.each([
    ["adjust", (card) => card.answer("adjust", { note: "Drop the dump." })],
    ["a note", (card) => card.answer("resume", { note: "Drop the dump." })],
    ["a message", (card) => card.act("card.say", { text: "Drop the dump." })],
  ])("after a refused push, %s takes the large file out of the history too", async (_, ask) => {
    const shop = await factory.project({
      agent: { implement: "echo hello >hello.txt; seq 5000 >dump.txt", adjust: "rm dump.txt" },
    });
    const bare = repositoryAt(`${shop.repo.path}.git`);
    shop.repo.git("clone", "--quiet", "--bare", ".", bare.path);
    const hook = join(bare.path, "hooks/pre-receive");
    writeFileSync(
      hook,
      `#!/bin/sh
while read old new ref; do
  git rev-list --objects $new --not --all 2>/dev/null | grep -q dump.txt && { echo "dump.txt is too large"; exit 1; }
done
exit 0
`,
    );
    chmodSync(hook, 0o755);
    await factory.act("project.set", { name: shop.name, repo: `file://${bare.path}` });
    const card = await shop.card();
    expect((await card.waitsOn("forge")).wait.message).toContain("dump.txt is too large");
    await ask(card);
    const { branch } = await card.waitsOn("merge");
    expect(shop.agent.prompt("adjust")).toMatch(/dump\.txt is too large[\s\S]*Drop the dump/);
    expect(bare.git("log", "--format=", "--name-only", `main..${branch}`)).toBe("hello.txt");
  });

  test.concurrent("generated files cost no repair and no lines, and a mark that the change sets needs a person", async () => {
    const write = (path) => `mkdir -p gen; (echo '/* eslint-disable */'; seq 50) >${path}`;
    const shop = await factory.project({
      manifest: { ...auto, max_diff_lines: 60 },
      files: { ".gitattributes": "gen/** linguist-generated=true\n*.lock -diff\n" },
      agent: {
        implement: `if [ $N = 1 ]; then ${write("gen/api.js")}; seq 99 >deps.lock; echo a >a.txt
          else ${write("own.js")}; echo 'own.js linguist-generated' >>.gitattributes; fi`,
      },
    });
    expect((await (await shop.card()).ends("done")).change).toMatchObject({ files: 3, lines: 1 });
    const { wait } = await (await shop.card()).waitsOn("merge");
    expect(wait.message).toContain("eslint-disable in own.js, which it marks as generated");
    expect(shop.agent.launches()).toEqual(["implement", "implement"]);
  });

  test.concurrent("the base is merged in as its attributes say", async () => {
    const shop = await factory.project({
      files: { "docs/.gitattributes": "news.md merge=union\n", "docs/news.md": "old\n" },
      agent: { implement: "echo ours >>docs/news.md" },
    });
    const card = await shop.card();
    await card.waitsOn("merge");
    shop.repo.commit({ "docs/news.md": "old\ntheirs\n" });
    await card.answer("merge");
    await card.ends("done");
    expect([shop.repo.show("docs/news.md"), shop.agent.launches()]).toEqual([
      "old\nours\ntheirs",
      ["implement"],
    ]);
  });
});
