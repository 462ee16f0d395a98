import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { describeWith } from "../support/components.ts";
import { clearDocker, dockerEnv } from "../support/containers.ts";
import { onBothEngines, sharedFactory, startFactory } from "../support/factory.ts";
import { cardHandle } from "../support/project.ts";
import { asks, sse, startVendor } from "../support/vendor.ts";
import { eventually } from "../support/waiting.ts";

async function expectHeldAndMasked(card, shop, value) {
  const job = await card.waitsOn("secret");
  const [log, { diff }] = [await card.log(), await card.act("card.diff")];
  expect(job.wait.message).toContain("one of the factory's own secrets in leak.txt");
  expect([log, diff]).toEqual([
    expect.stringContaining("is [redacted]"),
    expect.stringContaining("+is [redacted]"),
  ]);
  expect(JSON.stringify([job, log, diff, await card.act("card.journal")])).not.toContain(value);
  expect(shop.repo.branches()).toEqual(["main"]);
}

onBothEngines("a credential that a job's boxes were given", (factory) => {
  const replace = (name) => factory.act("credential.set", { name, value: "the-value-that-follows" });
  const remove = (name) => factory.act("credential.remove", { name });
  const twice = async (name) => {
    await replace(name);
    await factory.act("credential.set", { name, value: "the-third-of-its-values" });
  };

  test.each([
    ["replaced", "REPLACED_KEY", replace],
    ["replaced twice", "TWICE_KEY", twice],
    ["deleted", "DELETED_KEY", remove],
  ])("stays a secret once it is %s in mid-pass, across a restart", async (_, name, change) => {
    const value = `old-value-of-${name}`;
    await factory.act("credential.set", { name, value });
    const shop = await factory.project({
      manifest: { merge_policy: "auto" },
      settings: { credentials: [name] },
      agent: { implement: `hold changed; echo "is $${name}" | tee leak.txt` },
    });
    const card = await shop.card();
    await eventually(() => shop.agent.holding("changed"));
    await change(name);
    await factory.kill("worker");
    shop.agent.release("changed");
    await expectHeldAndMasked(card, shop, value);
    await card.answer("skip");
    await card.ends("skipped");
  });

  test("concerns no later job, and is forgotten when its own has ended", async () => {
    const value = "old-value-of-the-model-key";
    await factory.act("credential.set", { name: "OPENAI_API_KEY", value });
    const shop = await factory.project({
      settings: { modelApi: "chat", modelUrl: "http://127.0.0.1:9" },
      agent: { implement: `hold changed; echo "is ${value}" | tee leak.txt` },
    });
    const card = await shop.card();
    await eventually(() => shop.agent.holding("changed"));
    await replace("OPENAI_API_KEY");
    shop.agent.release("changed");
    await expectHeldAndMasked(card, shop, value);
    await (await shop.card()).waitsOn("merge");

    const kept = () => factory.sql`select * from kept_secrets`;
    await factory.kill("worker");
    await eventually(async () => (await kept()).length === 1);
    expect(JSON.stringify(await kept())).not.toContain(value);
    await card.answer("skip");
    await card.ends("skipped");
    await factory.kill("worker");
    await eventually(async () => (await kept()).length === 0);
  });

  test("is not quoted by the tech-lead, during the job or after it", async () => {
    const value = "old-value-that-the-lead-reads";
    await factory.act("credential.set", { name: "READ_KEY", value });
    const tech_lead = `echo "{\\"answer\\": \\"It $(cat leak.txt || echo is gone)\\", \\"proposal\\": null}"`;
    const shop = await factory.project({
      settings: { credentials: ["READ_KEY"] },
      agent: { implement: 'echo "is $READ_KEY" >leak.txt', tech_lead },
    });
    const card = await shop.card();
    const ask = async () => (await factory.cli(["ask", shop.name, "--card", "1", "Why?"])).stdout;
    await card.waitsOn("secret");
    await replace("READ_KEY");
    expect(await ask()).toContain("It is [redacted]");
    await card.answer("skip");
    await card.ends("skipped");
    expect(await ask()).toContain("It is gone");
  });

  test("as a model's key, is masked in an error event before the box reads it", async () => {
    const value = "the-key-that-is-repeated";
    await factory.act("credential.set", { name: "OPENAI_API_KEY", value });
    const vendor = await startVendor((_, { headers }) =>
      sse({ error: { message: `Bad ${headers.authorization}` } }),
    );
    onTestFinished(vendor.stop);
    const shop = await factory.project({
      manifest: { merge_policy: "auto" },
      settings: { modelApi: "chat", modelUrl: vendor.url },
      agent: { implement: asks(1) },
    });
    await (await shop.card()).ends("done");
    expect(shop.repo.show("work.txt")).toContain(`Bad Bearer ${"*".repeat(value.length)}"`);
  });
});

describeWith(["docker"], "in container boxes", () => {
  const factory = sharedFactory({ env: dockerEnv() });
  afterAll(() => clearDocker(factory));

  test.each(["setupCredentials", "gateCredentials"])(
    "a replaced one of %s stays a secret in later passes",
    async (setting) => {
      const value = `old-value-of-${setting}`;
      await factory.act("credential.set", { name: "REGISTRY_KEY", value });
      const command = `if rm broken; then echo "is ${value}" | tee leak.txt; else touch broken; fi`;
      const shop = await factory.project({
        manifest: { setup: ["true"], repair_max_attempts: 0 },
        settings: { box: "container", network: "none", command, [setting]: ["REGISTRY_KEY"] },
      });
      const card = await shop.card();
      await card.waitsOn("gates");
      await factory.act("credential.set", { name: "REGISTRY_KEY", value: "the-value-that-follows" });
      shop.setManifest({ setup: ["true"] });
      await card.answer("resume");
      await expectHeldAndMasked(card, shop, value);
    },
  );
});

test("a replaced credential stays a secret for its job in an installation that is restored with other keys", async () => {
  const [old, fresh] = [await startFactory(), await startFactory()];
  onTestFinished(() => Promise.all([old.stop(), fresh.stop()]));
  const value = "the-value-before-the-backup";
  await old.act("credential.set", { name: "SHOP_KEY", value });
  const shop = await old.project({
    settings: { credentials: ["SHOP_KEY"] },
    manifest: { repair_max_attempts: 0 },
    agent: { implement: "touch broken", repair: `rm broken; echo "is ${value}" | tee leak.txt` },
  });
  const { id, waitsOn } = await shop.card();
  await waitsOn("gates");
  await old.act("credential.set", { name: "SHOP_KEY", value: "the-value-that-follows" });
  const file = join(old.dir, "factory.backup");
  await old.cli(["backup", file]);
  expect(gunzipSync(readFileSync(file)).toString()).not.toContain(value);

  await Promise.all([old.halt(), fresh.halt()]);
  expect((await fresh.cli(["restore", file])).stderr).toBe("");
  await fresh.start();
  shop.setManifest({});
  const card = cardHandle(fresh, shop.name, id);
  await card.answer("resume");
  await expectHeldAndMasked(card, shop, value);
});
