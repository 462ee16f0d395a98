import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { onBothEngines } from "../support/factory.ts";
import { asks, completion, startVendor } from "../support/vendor.ts";
import { eventually } from "../support/waiting.ts";

onBothEngines("spending", (factory) => {
  /** Each request costs $0.30. */
  async function metered(implement, manifest = {}, reply = () => completion(10, 300)) {
    await factory.act("credential.set", { name: "OPENAI_API_KEY", value: "the-first-dummy-key" });
    await factory.act("price.set", { model: "own", input: 0, output: 1000 });
    const vendor = await startVendor(reply);
    onTestFinished(vendor.stop);
    const settings = { modelApi: "chat", modelUrl: vendor.url };
    return { vendor, shop: await factory.project({ manifest, settings, agent: { implement } }) };
  }
  const statusOf = (card, text) => eventually(async () => (await card.show()).job?.status.includes(text));

  test("the running cost shows, survives restarts once only, and stops at the cap, which can be raised", async () => {
    const implement = `if [ $N = 1 ]; then ${asks(2)}; hold paid; ${asks(1000)}; else ${asks(1)}; fi`;
    const { shop, vendor } = await metered(implement, { max_cost_usd: 1 });
    const card = await shop.card();
    await eventually(async () => (await card.show()).job?.costUsd === 0.6);
    await factory.kill("worker");
    await factory.kill("sandbox");
    shop.agent.release("paid");

    const job = await card.waitsOn("budget");
    expect([job.costUsd, job.hasWork, vendor.seen.length]).toEqual([1.2, true, 4]);
    expect(job.wait.message).toContain("has spent $1.20, and max_cost_usd is 1");
    shop.setManifest({ max_cost_usd: 2 });
    await card.answer("resume");
    expect((await card.waitsOn("merge")).costUsd).toBe(1.5);
    expect((await factory.act("spending.today")).spentUsd).toBeCloseTo(1.5);
    const { stdout } = await factory.cli(["metrics", "--project", shop.name, "--by", "role,model"]);
    expect(stdout).toMatch(/^implement +own +2 passes +50 in +1500 out +\$1\.50 /);
  });

  test("passes side by side pass the daily cap by one request at most, and go on once it is raised", async () => {
    const { spentUsd } = await factory.act("spending.today");
    await factory.cli(["spending", "cap", String(spentUsd + 1)]);
    onTestFinished(() => factory.act("spending.cap", { usd: null }));
    const { shop, vendor } = await metered(
      `if [ $N -le 3 ]; then hold all; ${asks(1000)}; else ${asks(1)}; fi`,
    );
    const cards = [await shop.card(), await shop.card(), await shop.card()];
    await eventually(() => shop.agent.launches().length === 3);
    shop.agent.release("all");
    for (const card of cards) await statusOf(card, "T00:00:00.000Z");
    expect(vendor.seen).toHaveLength(4);

    const later = await shop.card();
    expect((await later.show()).blocked).toMatch(/Pickup is paused\. The daily cap of .* spending cap USD/);
    await factory.cli(["spending", "cap", "100"]);
    for (const card of [...cards, later]) await card.waitsOn("merge");

    await factory.cli(["spending", "cap", "1"]);
    const tomorrows = await shop.card();
    expect((await tomorrows.show()).blocked).toContain("The daily cap");
    await factory.sql`update daily_spend set day = day - 1`;
    await tomorrows.waitsOn("merge");
  });

  test("a pass that is lost keeps its cost", async () => {
    const { shop } = await metered(`${asks(1)}; hold paid`);
    const card = await shop.card();
    const pid = await eventually(() => shop.agent.holding("paid"));
    process.kill(-Number(execFileSync("ps", ["-o", "pgid=", "-p", String(pid)])), "SIGKILL");
    expect((await card.waitsOn("pass_lost")).costUsd).toBe(0.3);
  });

  test("a key that is removed in mid-pass is not used again", async () => {
    const { shop, vendor } = await metered(`${asks(1)}; hold paid`);
    const card = await shop.card();
    await eventually(() => shop.agent.holding("paid"));
    await factory.act("credential.remove", { name: "OPENAI_API_KEY" });
    const job = await card.waitsOn("credentials");
    expect([job.wait.message, job.hasWork, vendor.seen.length]).toEqual([
      expect.stringContaining("is not set"),
      true,
      1,
    ]);
  });

  test("a replaced key wakes a job at a limit, and a pass that is not metered has an unknown cost", async () => {
    const refuse = (response) => response.writeHead(429, { "retry-after": "3600" }) && "{}";
    const implement = `if [ $N = 1 ]; then ${asks(1)}; else echo done >work.txt; fi`;
    const { shop } = await metered(implement, { effort_budget_turns: 1 }, refuse);
    const card = await shop.card();
    await statusOf(card, "usage limit");
    await factory.act("credential.set", { name: "OPENAI_API_KEY", value: "the-first-dummy-key" });
    expect((await card.waitsOn("merge")).costUsd).toBeNull();
  });

  test("at a limit the next key takes over, and a wrong key ends a CLI that would sleep on it", async () => {
    await factory.act("credential.set", { name: "OPENAI_API_KEY_2", value: "the-second-dummy-key" });
    const refusals = [[429, { "retry-after": "3600" }], [401]];
    const refuse = (response) => response.writeHead(...refusals.shift()) && "{}";
    const { shop, vendor } = await metered(asks(1), { recovery_max_attempts: 0 }, refuse);
    const card = await shop.card();
    const { wait } = await card.waitsOn("credentials");
    const [limited, wrong, ...more] = vendor.seen.map(({ headers }) =>
      headers.authorization.includes("second") ? "OPENAI_API_KEY_2" : "OPENAI_API_KEY",
    );
    expect([limited === wrong, more]).toEqual([false, []]);
    expect(wait.message).toContain(`refused ${wrong}: 401`);
    const paused = (await factory.act("credential.list")).filter(({ pausedUntil }) => pausedUntil);
    expect(paused.map(({ name }) => name)).toEqual([limited]);
  });
});
