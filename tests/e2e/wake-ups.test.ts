import { expect, test } from "vitest";
import { onBothEngines } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";

onBothEngines("wake-ups", (factory, engine) => {
  const runOf = async (jobId) => (await factory.sql`select run_id from jobs where id = ${jobId}`)[0].run_id;
  const parked = (jobId) =>
    eventually(async () => (await factory.sql`select 1 from jobs where id = ${jobId} and parked`).length);

  async function waitingCard(title) {
    const shop = await factory.project();
    const card = await shop.card(title);
    const job = await card.waitsOn("merge");
    await parked(job.id);
    return { shop, card, job };
  }

  test("an answer sent before the wait is registered is acted on", async () => {
    const shop = await factory.project();
    // The SDK reports each step before it goes on. While that report is held, no wait can be registered.
    const held = factory.inngest?.tap.holdNext("wait for a person");
    const card = await shop.card();
    const letGo = await held;
    const sentBefore = factory.inngest?.tap.bodies.length;
    while (!(await card.answer("merge").catch(() => null)));
    if (letGo) {
      await eventually(() =>
        factory.inngest.tap.bodies.slice(sentBefore).some((body) => body.includes('wait.ended","data')),
      );
      letGo();
    }
    await card.ends("done");
    expect(shop.repo.merges()).toHaveLength(1);
  });

  test("a card links to its run in the dashboard, where there is one", async () => {
    const { card, job } = await waitingCard();
    const page = expect.stringContaining(`/run?runID=${await runOf(job.id)}`);
    expect((await card.show()).job.runUrl).toEqual(engine === "inngest" ? page : null);
  });

  test("a forged event moves nothing", async () => {
    const { shop, card, job } = await waitingCard();
    const [run, journal] = [await runOf(job.id), await card.act("card.journal")];
    const claims = {
      jobId: job.id,
      project: shop.name,
      card: card.id,
      option: "merge",
      title: "Forged",
      commit: job.head,
    };

    const unsigned = await fetch(`${factory.url}/api/v1/actions/event.send`, {
      method: "POST",
      body: JSON.stringify({ name: "card.requested", data: { project: shop.name, title: "Forged" } }),
    });
    expect(unsigned.status).toBe(401);
    await factory.sql`select pg_notify('beeverforge', ${JSON.stringify({ topic: "card", ...claims })})`;
    if (factory.inngest) {
      const { send, tap } = factory.inngest;
      const sentBefore = tap.bodies.length;
      await send("beeverforge/job.due", { jobId: '" || true || "' });
      for (const name of [
        "beeverforge/job.woken",
        "beeverforge/wait.ended",
        "beeverforge/rollback.due",
        "beeverforge/job.due",
        "card.requested",
        "deploy.reported",
      ]) {
        await send(name, { ...claims, environment: "prod", status: "success" });
      }
      const seen = (text) => tap.bodies.slice(sentBefore).some((body) => body.includes(text));
      await eventually(() => seen("stood down") && seen("read board"));
    }

    expect(await card.act("card.journal")).toEqual(journal);
    expect(await runOf(job.id)).toBe(run);
    expect(await factory.act("card.list", { project: shop.name })).toHaveLength(1);
    expect(await factory.sql`select 1 from deployments`).toHaveLength(0);
    expect(shop.repo.merges()).toEqual([]);
    await card.answer("merge");
    await card.ends("done");
  });

  if (engine !== "inngest") return;

  test("a job whose slot and turn are free does not wait for them", async () => {
    const sentBefore = factory.inngest.tap.bodies.length;
    for (let round = 0; round < 3; round++) {
      const { card } = await waitingCard();
      await card.answer("merge");
      await card.ends("done");
    }
    const sent = factory.inngest.tap.bodies.slice(sentBefore).join();
    expect(sent).toContain("wait for a person");
    expect(sent).not.toMatch(/wait for (a slot|its turn)/);
  });

  test("a run that is cancelled in the dashboard is replaced", async () => {
    const { shop, card, job } = await waitingCard();
    const runID = await runOf(job.id);
    await eventually(() =>
      factory.inngest.graphql("mutation ($runID: ULID!) { cancelRun(runID: $runID) { id } }", { runID }),
    );
    await card.answer("merge");
    await card.ends("done");
    expect(await runOf(job.id)).not.toBe(runID);
    expect(shop.repo.merges()).toHaveLength(1);
  });

  test("while the server is down the card says so, and the loss of all its state loses no job", async () => {
    const { shop, card } = await waitingCard();
    await factory.inngest.kill();
    await card.answer("merge");
    await eventually(async () => (await card.show()).job.status.includes("is not ready"));
    expect((await fetch(`${factory.url}/healthz`)).status).toBe(503);
    await factory.inngest.start();
    await card.ends("done");
    expect(shop.agent.launches()).toEqual(["implement"]);
    expect(shop.repo.merges()).toHaveLength(1);
  });
});
