import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createAgent } from "../support/agent.ts";
import { startFactory } from "../support/factory.ts";
import { cardHandle } from "../support/project.ts";
import { repositoryAt } from "../support/repository.ts";
import { eventually } from "../support/waiting.ts";

// Each folder in stored/ is a backup and a repository that an earlier version wrote. Never change one: add another.

const STORED = join(import.meta.dirname, "stored");

test.for(readdirSync(STORED))("the installation %s opens, and its waiting jobs finish", async (folder) => {
  const factory = await startFactory();
  onTestFinished(factory.stop);
  await factory.halt();
  expect((await factory.cli(["restore", join(STORED, folder, "factory.backup")])).stderr).toBe("");
  await factory.start();
  const repo = repositoryAt(join(factory.dir, "shop.git"));
  execFileSync("git", ["clone", "--quiet", "--mirror", join(STORED, folder, "shop.bundle"), repo.path]);
  repo.git("symbolic-ref", "HEAD", "refs/heads/main");
  const agent = createAgent(join(factory.dir, "agent"), {
    repair: '[ "$SHOP_KEY" = dummy-for-the-stored-shop ] && rm broken',
  });
  await factory.act("project.set", {
    name: "shop",
    repo: repo.path,
    command: agent.command,
    diagnosis: false,
  });

  const [released, promoting, merging, red] = [1, 2, 3, 4].map((id) => cardHandle(factory, "shop", id));
  // Its history is found by replaying its journal, through this version's kernel.
  expect(await released.ends("done")).toMatchObject({
    release: { tag: "v0.1.0" },
    atMerge: { approvedBy: expect.any(String) },
    pauses: expect.arrayContaining([expect.objectContaining({ cause: "merge" })]),
  });
  expect(
    await Promise.all([released, promoting, merging].map(async (card) => (await card.show()).delivery)),
  ).toMatchObject([{ state: "delivered", release: { tag: "v0.1.0" } }, { state: "merged" }, null]);
  expect(await red.log()).toContain("the hinge squeaks");
  async function release(card) {
    await card.waitsOn("promote");
    await card.answer("approve");
    const { release } = await eventually(async () => [(await card.show()).job].find((job) => job.release));
    await factory.act("event.send", {
      name: "deploy.reported",
      data: { project: "shop", environment: "prod", commit: release.commit, status: "success" },
    });
    await card.ends("done");
  }
  await release(promoting);
  await red.waitsOn("gates");
  await red.answer("resume");
  for (const card of [merging, red]) {
    await card.waitsOn("merge");
    await card.answer("merge");
    await release(card);
  }
  expect([repo.merges().length, repo.tags().length, agent.launches()]).toEqual([4, 4, ["repair"]]);
  expect([1, 2, 3, 4].map((card) => repo.show(`card-${card}`))).toEqual(["", "", "", ""]);
});
