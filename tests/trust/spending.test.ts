import { expect, onTestFinished, test } from "vitest";
import { createJob } from "../../core/lifecycle/create.ts";
import { apply } from "../../core/lifecycle/kernel.ts";
import { unversioned } from "../kernel/earlier-shapes.ts";
import { onBothEngines } from "../support/factory.ts";
import { startModel } from "../support/model.ts";
import { asks, completion, startVendor } from "../support/vendor.ts";
import { eventually } from "../support/waiting.ts";

onBothEngines("default caps", (factory) => {
  /** At its list price, each request costs $2.55. */
  const listed = "gpt-4o";
  async function metered(agent, { manifest, reply = () => completion(1_000_000, 5000) } = {}) {
    await factory.sql`delete from daily_spend`;
    await factory.act("credential.set", { name: "OPENAI_API_KEY", value: "a-dummy-key" });
    const vendor = await startVendor(reply);
    onTestFinished(vendor.stop);
    const settings = { modelApi: "chat", modelUrl: vendor.url };
    return { vendor, shop: await factory.project({ manifest, settings, agent }) };
  }
  const statusOf = (card, text) => eventually(async () => (await card.show()).job?.status.includes(text));
  const capsOf = async ({ name }) => (await factory.cli(["doctor", name])).stdout.match(/.*caps: .*/)[0];
  async function setDailyCap(usd) {
    await factory.cli(["spending", "cap", usd]);
    onTestFinished(() => factory.sql`delete from settings`);
  }

  test("a pass that would make 1,000 requests stops at $20, which adding a project and doctor have said", async () => {
    const { shop, vendor } = await metered({ implement: asks(1000, listed) });
    const caps = "A job may spend $20.00. All projects together may spend $100.00 a day.";
    expect(
      (await factory.cli(["project", "add", "again", shop.repo.path, "--box", "process"])).stdout,
    ).toContain(caps);
    expect(await capsOf(shop)).toContain(caps);
    expect((await factory.cli(["project", "init", shop.name])).stderr).toMatch(/\$20 .*\$100 a day/);

    const job = await (await shop.card()).waitsOn("budget");
    expect([job.costUsd, job.estimated, job.hasWork, vendor.seen.length]).toEqual([20.4, false, true, 8]);
    expect(job.wait.message).toContain("has spent $20.40, and max_cost_usd is 20.");
  });

  test("a job without a cap stops at $100 a day, until that is lifted too", async () => {
    const implement = `if [ $N = 1 ]; then ${asks(1000, listed)}; else ${asks(10, listed)}; fi`;
    const { shop, vendor } = await metered({ implement }, { manifest: { max_cost_usd: "none" } });
    const card = await shop.card();
    await statusOf(card, "The daily cap of $100.00 is reached: $102.00 was spent");
    expect(vendor.seen).toHaveLength(40);

    await setDailyCap("none");
    expect((await card.waitsOn("merge")).costUsd).toBe(127.5);
    expect(await capsOf(shop)).toMatch(/warning .*A job has no cap\. There is no daily cap\./);
  });

  test("an unmetered command runs, and doctor says that no cap stops it", async () => {
    await factory.sql`delete from daily_spend`;
    const shop = await factory.project({ manifest: { merge_policy: "auto" } });
    expect((await (await shop.card()).ends("done")).costUsd).toBeNull();
    expect((await factory.cli(["doctor", shop.name])).stdout).toContain("no cap can stop its spending");
  });

  /** Makes the card's job one that was pinned with no cap, in its journal and in its state. */
  async function storeWithoutCap(card) {
    const { id } = (await card.show()).job;
    await factory.halt();
    await factory.sql`update facts set fact = replace(fact::text, '"max_cost_usd":"none"', '"max_cost_usd":null')::json where job_id = ${id}`;
    const [created, ...facts] = await factory.sql`select fact from facts where job_id = ${id} order by seq`;
    const state = unversioned(facts.reduce((job, { fact }) => apply(job, fact), createJob(created.fact)));
    expect(state.pin.manifest.max_cost_usd).toBeNull();
    await factory.sql`update jobs set version = 0, state = ${factory.sql.json(state)} where id = ${id}`;
    await factory.start();
  }

  test("a stored job without a cap that is past $20 keeps its history, and asks before it spends more", async () => {
    const agent = {
      implement: `${asks(10, listed)}; touch broken`,
      repair: `${asks(1, listed)}; rm broken`,
      adjust: asks(1000, listed),
    };
    const { shop, vendor } = await metered(agent, { manifest: { max_cost_usd: "none" } });
    const card = await shop.card();
    const { steps, pauses } = await card.waitsOn("merge");
    await storeWithoutCap(card);
    expect(await card.waitsOn("merge")).toMatchObject({ steps, pauses });

    await card.answer("adjust", { note: "More" });
    expect((await card.waitsOn("budget")).wait.message).toContain("has spent $28.05, and max_cost_usd is 20");
    expect(shop.agent.launches()).toEqual(["implement", "repair"]);
    await card.answer("continue");
    const job = await card.waitsOn("budget");
    expect([job.costUsd, vendor.seen.length]).toEqual([48.45, 19]);
    expect(job.pauses.filter(({ forPerson }) => forPerson).map(({ cause }) => cause)).toEqual([
      "merge",
      "budget",
      "budget",
    ]);
  });

  test("a stored job without a cap is stopped at $20 in the pass that is under way", async () => {
    const implement = `${asks(2, listed)}; hold upgrade; ${asks(1000, listed)}`;
    const { shop, vendor } = await metered({ implement }, { manifest: { max_cost_usd: "none" } });
    const card = await shop.card();
    await eventually(() => shop.agent.holding("upgrade"));
    await storeWithoutCap(card);
    shop.agent.release("upgrade");
    expect([(await card.waitsOn("budget")).costUsd, vendor.seen.length]).toEqual([20.4, 8]);
  });

  test("a model without a price runs, and its cost is an estimate wherever it is shown", async () => {
    const reply = () => completion(10_000, 2000);
    const { shop } = await metered({ implement: asks(2, "home-made") }, { reply });
    const card = await shop.card();
    const job = await card.waitsOn("merge");
    expect(job).toMatchObject({ costUsd: 0.6, estimated: true });
    expect(job.steps.filter(({ estimated }) => estimated)).toMatchObject([
      { name: "implement", costUsd: 0.6 },
    ]);
    expect(job.pullRequest.body).toContain("$0.60 (estimate)");
    for (const args of [
      ["card", "show", shop.name, String(card.id)],
      ["metrics", "--project", shop.name],
      ["insights", "--project", shop.name],
      ["spending"],
    ])
      expect((await factory.cli(args)).stdout, args[0]).toContain("$0.60 (estimate)");

    await factory.cli(["price", "set", "home-made", "--input", "1", "--output", "0"]);
    expect(await (await shop.card()).waitsOn("merge")).toMatchObject({ costUsd: 0.02, estimated: false });
  });

  test("the tech-lead's answer from a model without a price has an estimated cost", async () => {
    const tech_lead = `${asks(1, "home-grown")}; echo '{"answer": "Well.", "proposal": null}'`;
    const { shop } = await metered({ tech_lead }, { reply: () => completion(10_000, 2000) });
    const { id } = await factory.act("lead.ask", { project: shop.name, question: "How is it going?" });
    const answered = await eventually(() =>
      factory.act("lead.answer", { id }).then((it) => it.state !== "open" && it),
    );
    expect(answered).toMatchObject({ text: "Well.", costUsd: 0.3, estimated: true });
  });

  test("a model without a price stops at the cap, and the card says how to give it one", async () => {
    const { shop } = await metered({ implement: asks(1000, "made-up") });
    const { wait } = await (await shop.card()).waitsOn("budget");
    expect(wait.message).toMatch(/spent \$30\.75 \(estimate\).*\n.*\$15 .*\$75 .*beeverforge price set/);
  });

  test("Claude Code stops itself at the daily cap where it goes around the gateway", async () => {
    await factory.sql`delete from daily_spend`;
    const model = await startModel({ implement: { run: Array(50).fill("echo more >>work.txt") } });
    onTestFinished(model.stop);
    const cloud = {
      CLAUDE_CODE_USE_FOUNDRY: "1",
      CLAUDE_CODE_SKIP_FOUNDRY_AUTH: "1",
      ANTHROPIC_FOUNDRY_BASE_URL: model.url,
      ANTHROPIC_FOUNDRY_API_KEY: "a-dummy-key",
    };
    for (const [name, value] of Object.entries({ ...cloud, ANTHROPIC_API_KEY: "a-dummy-key" }))
      await factory.act("credential.set", { name, value });
    await setDailyCap("0.02");
    const settings = {
      harness: "claude_code",
      command: null,
      modelUrl: model.url,
      credentials: Object.keys(cloud),
    };
    const card = await (await factory.project({ settings })).card();
    await statusOf(card, "The daily cap of $0.02 is reached");
    expect(model.requests().length).toBeLessThan(15);

    model.script({ implement: { say: "Done." } });
    await setDailyCap("100");
    await card.waitsOn("merge");
  });
});
