import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createAgent } from "../support/agent.ts";
import { describeOnEngine, engine, startFactory } from "../support/factory.ts";
import { cardHandle } from "../support/project.ts";
import { verified } from "../support/receipts.ts";
import { isSample } from "../support/sample.ts";
import {
  cloneStored,
  expectSameHistory,
  finishJobs,
  laterAgent,
  PROJECTS,
  release,
  STORED,
  shownBy,
} from "./stored-checks.ts";

const folders = (prefix) => readdirSync(STORED).filter((name) => name.startsWith(prefix));
/** These hold the same cards. A sample takes the one that goes through more migrations. */
const whole = isSample ? ["commit-d4541d3"] : folders("commit-");

async function restored(folder) {
  const factory = await startFactory({ engine });
  onTestFinished(factory.stop);
  await factory.halt();
  expect((await factory.cli(["restore", join(STORED, folder, "factory.backup")])).stderr).toBe("");
  return factory;
}

describeOnEngine("a stored installation", () => {
  test.for(whole)("%s shows the same history, and finishes all its jobs", async (folder) => {
    const factory = await restored(folder);
    const shown = shownBy(folder);
    const repos = PROJECTS.map((project) => cloneStored(folder, project, factory.dir));
    for (const project of PROJECTS) createAgent(join(factory.dir, `${project}-agent`), laterAgent);
    // Some jobs go on at the start, before `project.set` could move them. The tables are still the backup's.
    await factory.sql`update projects set settings = replace(settings::text, '/srv/', ${`${factory.dir}/`})::json`;
    await expectSameHistory(factory, shown);
    // A task is dropped after a day, and the backup is older.
    await factory.sql`update work set created_at = now()`;
    await factory.start();
    expect((await cardHandle(factory, "shop", 1).act("card.thread")).entries).toMatchObject([
      { kind: "message", author: "admin", text: "Say please", deliveredTo: "adjust" },
    ]);
    await finishJobs(factory, shown, repos);
  });

  test.for(folders("migration-"))("%s opens, and its waiting jobs finish", async (folder) => {
    const factory = await restored(folder);
    await factory.start();
    const repo = cloneStored(folder, "shop", factory.dir);
    const agent = createAgent(join(factory.dir, "agent"), { repair: laterAgent.repair });
    await factory.act("project.set", {
      name: "shop",
      repo: repo.path,
      command: agent.command,
      diagnosis: false,
    });

    const [released, promoting, merging, red] = [1, 2, 3, 4].map((id) => cardHandle(factory, "shop", id));
    expect(await released.ends("done")).toMatchObject({
      release: { tag: "v0.1.0" },
      atMerge: { approvedBy: expect.any(String) },
      pauses: expect.arrayContaining([expect.objectContaining({ cause: "merge" })]),
    });
    expect(
      await Promise.all([released, promoting, merging].map(async (card) => (await card.show()).delivery)),
    ).toMatchObject([{ state: "delivered", release: { tag: "v0.1.0" } }, { state: "merged" }, null]);
    // It was merged and released before there were receipts.
    expect(await verified(factory, { name: "shop", repo }, { release: "v0.1.0" })).toMatchObject({
      release: { approvedBy: expect.any(String) },
      added: { cards: [{ card: 1 }], withoutCard: [repo.git("rev-list", "--max-parents=0", "main")] },
      merges: [{ approvedBy: expect.any(String), gates: [{ name: "test", result: "passed" }] }],
    });
    expect(await red.log()).toContain("the hinge squeaks");
    await release(factory, promoting);
    await red.waitsOn("gates");
    await red.answer("resume");
    for (const card of [merging, red]) {
      await card.waitsOn("merge");
      await card.answer("merge");
      await release(factory, card);
    }
    expect([repo.merges().length, repo.tags().length, agent.launches()]).toEqual([4, 4, ["repair"]]);
    expect([1, 2, 3, 4].map((card) => repo.show(`card-${card}`))).toEqual(["", "", "", ""]);
  });
});
