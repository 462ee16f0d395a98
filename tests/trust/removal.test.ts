import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { docker, holdings, removeHoldings } from "../sandbox/docker.ts";
import { scratchFolder } from "../support/boxes.ts";
import { describeWith } from "../support/components.ts";
import { sharedFactory, startFactory } from "../support/factory.ts";
import { cardHandle, plainManifest } from "../support/project.ts";
import { createRepository, MANIFEST, repositoryAt } from "../support/repository.ts";
import { startService } from "../support/service.ts";
import { eventually } from "../support/waiting.ts";

const factory = sharedFactory();
const nothing = { mirrors: [], commits: [] };
const auto = { merge_policy: "auto" };

/** It writes down every file's text that its box's git has, and what `setup` left. */
const SNOOP =
  "{ git cat-file --batch-all-objects --batch | grep -a '^code of'; cat ~/* ; } >found.txt 2>/dev/null; true";

const repositoryOf = ({ dir }, owner, files = {}, manifest = {}) =>
  createRepository(join(dir, owner), {
    "code.txt": `code of ${owner}\n`,
    [MANIFEST]: { ...plainManifest, ...auto, setup: ["cat code*.txt >~/kept"], ...manifest },
    ...files,
  });

const add = (to, name, { path }, settings) =>
  to.act("project.add", { name, repo: path, box: "process", command: SNOOP, diagnosis: false, ...settings });

const newCard = async (at, project) =>
  cardHandle(at, project, (await at.act("card.create", { project, title: "Look", todo: true })).id);

/** Whose code a card's box could read. */
async function readable(at, project, repo) {
  await (await newCard(at, project)).ends("done");
  return [...new Set(repo.show("found.txt").match(/(?<=code of )\w+/g))];
}

test("removal takes the mirror and the commits along, and the next project of that name starts clean", async () => {
  const [first, second] = [repositoryOf(factory, "first"), repositoryOf(factory, "second")];
  await add(factory, "shop", first);
  await add(factory, "shop-two", first);
  expect(await readable(factory, "shop", first)).toEqual(["first"]);
  await factory.act("project.init", { name: "shop" });
  expect(Object.values(factory.cachesOf("shop")).flat()).toHaveLength(2);
  await factory.act("project.remove", { name: "shop" });
  expect([factory.cachesOf("shop"), factory.cachesOf("shop-two").mirrors.length]).toEqual([nothing, 1]);
  expect(JSON.stringify(await factory.sql`select * from work`)).not.toMatch(/shop(?!-two)/);
  await add(factory, "shop", second);
  expect(await readable(factory, "shop", second)).toEqual(["second"]);
});

test("a project from before cache keys keeps its caches until it is removed", async () => {
  const repo = repositoryOf(factory, "elder");
  await add(factory, "elder", repo);
  await factory.sql`update projects set settings = (settings::jsonb - 'cacheKey')::json where name = 'elder'`;
  await readable(factory, "elder", repo);
  await expect(add(factory, "sweeper", { path: join(factory.dir, "missing") })).rejects.toThrow(
    "no repository",
  );
  expect(factory.cachesOf("elder")).toEqual({
    mirrors: [join(factory.home, "mirrors/elder.git")],
    commits: [join(factory.home, "sandbox/commits/elder.git")],
  });
  await factory.act("project.remove", { name: "elder" });
  expect(factory.cachesOf("elder")).toEqual(nothing);
});

test("an add that is refused after its fetch leaves no mirror", async () => {
  const repo = repositoryOf(factory, "branchless");
  repo.git("tag", "v1");
  repo.git("checkout", "--quiet", "--detach");
  repo.git("branch", "--delete", "main");
  await expect(add(factory, "refused", repo)).rejects.toThrow("is empty");
  expect(factory.cachesOf("refused")).toEqual(nothing);
});

test("a project that is pointed at another repository leaves the first behind, once its jobs have ended", async () => {
  const [before, after] = [
    repositoryOf(factory, "before", {}, { merge_policy: "human" }),
    repositoryOf(factory, "after"),
  ];
  await add(factory, "turncoat", before);
  const card = await newCard(factory, "turncoat");
  await card.waitsOn("merge");
  const old = factory.cachesOf("turncoat");
  const point = () => factory.act("project.set", { name: "turncoat", repo: after.path });
  await expect(point()).rejects.toThrow(`Card ${card.id} builds on`);
  expect(factory.cachesOf("turncoat")).toEqual(old);
  await card.answer("discard");
  await card.ends("discarded");
  await point();
  const now = factory.cachesOf("turncoat");
  expect([now.mirrors.length, now.mirrors[0] === old.mirrors[0], now.commits]).toEqual([1, false, []]);
  expect(await readable(factory, "turncoat", after)).toEqual(["after"]);
});

test("a repository can move in mid-pass, and the job merges in the new place", async () => {
  const shop = await factory.project({ manifest: auto, agent: { implement: "hold work; touch done" } });
  const card = await shop.card();
  await eventually(() => shop.agent.holding("work"));
  const moved = `${shop.repo.path}-moved`;
  shop.repo.git("clone", "--quiet", ".", moved);
  await factory.act("project.set", { name: shop.name, repo: moved });
  shop.agent.release("work");
  await card.ends("done");
  expect([repositoryAt(moved).show("done"), shop.repo.show("done"), shop.agent.launches()]).toEqual([
    "",
    null,
    ["implement"],
  ]);
  await eventually(() => Object.values(factory.cachesOf(shop.name)).every((it) => it.length === 1));
});

test("a sandbox that is down and a worker that stands still catch up, and no new box reads the old code", async () => {
  const dir = scratchFolder();
  const token = { BEEVERFORGE_SANDBOX_TOKEN: "for-both-sandboxes" };
  const [a, b] = await Promise.all(
    ["a", "b"].map((name) => startService("sandbox", { ...token, BEEVERFORGE_HOME: join(dir, name) })),
  );
  const own = await startFactory({ env: { ...token, BEEVERFORGE_SANDBOX_URL: `${a.url},${b.url}` } });
  onTestFinished(async () => {
    await Promise.all([own.stop(), a.kill(), b.kill()]);
    rmSync(dir, { recursive: true });
  });
  const [first, second] = [repositoryOf(own, "first"), repositoryOf(own, "second")];
  await b.kill();
  await add(own, "shop", first);
  await readable(own, "shop", first);
  const old = Object.values(own.cachesOf("shop", join(dir, "a"))).flat();
  expect(old).toHaveLength(2);

  await a.kill();
  process.kill(own.pid("worker"), "SIGSTOP");
  await own.act("project.remove", { name: "shop" });
  process.kill(own.pid("worker"), "SIGCONT");
  await add(own, "shop", second);
  await a.start();
  expect(await readable(own, "shop", second)).toEqual(["second"]);
  await eventually(
    () =>
      !Object.values(own.cachesOf("shop", join(dir, "a")))
        .flat()
        .some((it) => old.includes(it)),
  );
});

describeWith(["docker"], "the images of a removed project", () => {
  test("go with it, also a stage's and a failed build's, and those of another project stay", async () => {
    const { DOCKER_HOST, BASE_IMAGE } = process.env;
    const own = await startFactory({ env: { DOCKER_HOST, BEEVERFORGE_BOX_IMAGE: BASE_IMAGE } });
    const stateDir = join(own.home, "sandbox");
    onTestFinished(async () => {
      await own.halt();
      removeHoldings(stateDir);
      await own.stop();
    });
    // Other tests share the engine. A layer that this one's Dockerfiles made has their marks in its history.
    const isOurs = (image) =>
      /\/one\b|\/two\b|\/source\b/.test(spawnSync("docker", ["history", "--no-trunc", image]).stdout);
    const everyImage = () =>
      [
        ...holdings(stateDir).images(),
        ...docker("images", "--all", "--quiet").split("\n").filter(isOurs),
      ].sort();
    const box = { box: "container" };
    const neighbour = repositoryOf(own, "neighbour");
    await add(own, "neighbour", neighbour, box);
    await readable(own, "neighbour", neighbour);
    const before = everyImage();

    const Dockerfile = `FROM ${BASE_IMAGE} AS one\nCOPY code.txt /one\nFROM ${BASE_IMAGE}\nCOPY --from=one /one /two\n`;
    const first = repositoryOf(own, "first", { Dockerfile });
    await add(own, "shop", first, { ...box, dockerfile: "Dockerfile" });
    expect(await readable(own, "shop", first)).toEqual(["first"]);
    first.commit({ Dockerfile: `FROM ${BASE_IMAGE}\nCOPY . /source\nRUN false\n` });
    const card = await newCard(own, "shop");
    await card.waitsOn("box");
    await card.answer("skip");
    await card.ends("skipped");
    expect(holdings(stateDir).images().join()).toMatch(/-built-.*-prepared|-prepared.*-built-/);
    await own.act("project.remove", { name: "shop" });
    expect([everyImage(), own.cachesOf("shop")]).toEqual([before, nothing]);

    const [second, third] = [repositoryOf(own, "second"), repositoryOf(own, "third")];
    for (const [owner, repo] of Object.entries({ second, third })) {
      await add(own, "shop", repo, box);
      expect(await readable(own, "shop", repo)).toEqual([owner]);
      await own.act("project.remove", { name: "shop" });
    }
    expect(everyImage()).toEqual(before);
  });
});
