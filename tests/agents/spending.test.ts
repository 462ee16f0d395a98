import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { gatewayStandIns } from "../../core/contracts/spending/gateway.ts";
import { docker, holdings, removeHoldings } from "../sandbox/docker.ts";
import { boxSpec, read, shellCommand, sourceRepository } from "../support/boxes.ts";
import { component, describeWith } from "../support/components.ts";
import { clearDocker, dockerEnv } from "../support/containers.ts";
import { sharedFactory } from "../support/factory.ts";
import { onHost } from "../support/hosts.ts";
import { startModel } from "../support/model.ts";
import { sandboxProcess } from "../support/sandbox.ts";
import { completion, startVendor } from "../support/vendor.ts";
import { eventually } from "../support/waiting.ts";
import { bridgeHost, toolboxDir } from "./places.ts";

const agents = [
  ["claude_code", "ANTHROPIC_API_KEY", "claude-sonnet-5-5"],
  ["codex", "OPENAI_API_KEY", "gpt-5.5"],
  ["kimi", "KIMI_API_KEY", "kimi-k3"],
  ["opencode", "ANTHROPIC_API_KEY", "anthropic/claude-sonnet-5-5"],
];
const inDocker = { ...dockerEnv(), BEEVERFORGE_TOOLBOX_DIR: toolboxDir };

async function scripted(script, options) {
  const model = await startModel(script, options);
  onTestFinished(model.stop);
  return model;
}

describe("in process boxes", () => {
  const factory = sharedFactory({ env: { BEEVERFORGE_TOOLBOX_DIR: toolboxDir } });

  test.each(agents)(
    "%s would spend without end, stops at a cap of one dollar, and then resumes",
    async (harness, name, id) => {
      await factory.act("credential.set", { name, value: "a-dummy-key" });
      // The scripted model counts 1000 tokens in, so each request costs $0.30.
      await factory.act("price.set", { model: id.split("/").at(-1), input: 300, output: 0 });
      const model = await scripted({ implement: { run: Array(1000).fill("echo mo''re | tee -a work.txt") } });
      const settings = { harness, command: null, model: id, modelUrl: model.url };
      const shop = await factory.project({ manifest: { max_cost_usd: 1, merge_policy: "auto" }, settings });
      const card = await shop.card();
      const { costUsd, wait } = await card.waitsOn("budget");
      expect([costUsd, model.requests().length]).toEqual([1.2, 4]);
      expect(wait.options.map(({ key }) => key)).toContain("continue");

      model.script({ implement: { say: "That is enough." } });
      model.forget();
      await card.answer("continue");
      expect((await card.ends("done")).costUsd).toBe(1.5);
      expect(shop.repo.show("work.txt")).toBe("more\nmore\nmore\nmore");
      expect(model.heard()).toMatch(/tee -a work\.txt.*You were interrupted/);
      expect(model.passes("implement")).toBe(1);
      const places = join(factory.home, "sandbox/places");
      expect(existsSync(places) && readdirSync(places)).toEqual([]);
    },
  );

  test.each([
    ["kimi", null, "kimi-for-coding"],
    ["opencode", "moonshotai/kimi-k3", "k3"],
  ])(
    "%s with a Kimi subscription's key and the model %s asks for %s, at a list price",
    async (harness, id, asked) => {
      const key = "sk-kimi-a-dummy-key";
      await factory.act("credential.set", { name: "KIMI_API_KEY", value: key });
      const model = await scripted({ implement: { run: ["echo hello >hello.txt"] } }, { key });
      const shop = await factory.project({
        settings: { harness, command: null, model: id, modelUrl: model.url },
      });
      const { costUsd, estimated } = await (await shop.card()).waitsOn("merge");
      expect([costUsd > 0, Boolean(estimated)]).toEqual([true, false]);
      expect(model.heard()).toContain(`"model":"${asked}"`);
    },
  );

  test("Codex's default model runs under the default caps, side by side, and its cost is an estimate", async () => {
    await factory.act("credential.set", { name: "OPENAI_API_KEY", value: "a-dummy-key" });
    const model = await scripted({ implement: { run: ["echo hello >hello.txt"] } });
    const settings = { harness: "codex", command: null, modelUrl: model.url };
    const shop = await factory.project({ settings });
    // Less is left of the day than the gateway reserves for one of its requests.
    await factory.sql`delete from daily_spend`;
    await factory.sql`insert into daily_spend values (${new Date().toISOString().slice(0, 10)}, 95)`;
    onTestFinished(() => factory.sql`delete from daily_spend`);
    expect(await factory.act("spending.today")).toMatchObject({ capUsd: 100, spentUsd: 95 });
    for (const card of [await shop.card(), await shop.card(), await shop.card()]) {
      const { costUsd, estimated } = await card.waitsOn("merge");
      expect([costUsd > 0, estimated]).toEqual([true, true]);
    }
  });

  test("a conversation that cannot be read is started anew, and that uses no attempt", async () => {
    await factory.act("credential.set", { name: "ANTHROPIC_API_KEY", value: "a-dummy-key" });
    const implement = [{ run: Array(50).fill("echo more >>work.txt") }, { say: "Done." }];
    const model = await scripted({ implement });
    const settings = { harness: "claude_code", command: null, modelUrl: model.url };
    const manifest = { max_cost_usd: 0.009, recovery_max_attempts: 0 };
    const card = await (await factory.project({ manifest, settings })).card();
    await card.waitsOn("budget");
    expect((await factory.sql`update agent_sessions set files = 'spoilt'`).count).toBe(1);
    await card.answer("continue");
    await card.waitsOn("merge");
    expect(model.passes("implement")).toBe(2);
  });
});

describeWith(["docker"], "a container's token", () => {
  test("works from its own box, also after a restart of the sandbox, and not from another", async () => {
    const [sandbox, vendor] = await Promise.all([
      sandboxProcess("container"),
      startVendor(() => completion(1, 1)),
    ]);
    onTestFinished(() => sandbox.dispose().then(vendor.stop));
    const ask = `const { GATEWAY, TOKEN } = process.env;
const request = { method: "POST", headers: { authorization: TOKEN }, body: '{"model": "own"}' };
console.log("status", (await fetch(GATEWAY + "/v1/chat/completions", request)).status);`;
    const source = sourceRepository(sandbox.folder, { "ask.mjs": ask });
    const [own, other] = [boxSpec(source, { gateway: true }), boxSpec(source, { gateway: true })];
    const asking = (TOKEN, before = "") =>
      shellCommand(`${before}node ask.mjs`, { env: { GATEWAY: gatewayStandIns.url, TOKEN } });
    const command = asking(gatewayStandIns.token, "echo $TOKEN; until [ -e /tmp/go ]; do sleep 0.1; done; ");
    await sandbox.box.start(own, command, source);
    const token = (
      await read(sandbox.box, own, command, ({ stdout }) => stdout.includes("\n"))
    ).stdout.trim();
    expect((await sandbox.run(other, asking(token), source)).stdout).toBe("status 401\n");

    await sandbox.stop("SIGKILL");
    docker("exec", holdings(sandbox.stateDir).containerOf(own), "touch", "/tmp/go");
    await sandbox.start();
    const api = { protocol: "chat", url: `${vendor.url}/v1` };
    const grant = { api, key: "a-dummy-key", prices: {}, limitUsd: null, allowanceUsd: null };
    await sandbox.box.gateway.grant(own.id, command.key, grant);
    expect((await read(sandbox.box, own, command)).stdout).toContain("status 200");
    expect(vendor.seen).toHaveLength(1);
  });
});

describeWith(["docker"], "in container boxes", () => {
  const factory = sharedFactory({ env: inDocker });
  afterAll(() => clearDocker(factory));

  test("a pass whose container is removed resumes its conversation and its files", async () => {
    await factory.act("credential.set", { name: "ANTHROPIC_API_KEY", value: "a-dummy-key" });
    const implement = {
      run: ["echo remem''bered | tee early.txt"],
      afterCalls: () => sleep(600_000, null, { ref: false }),
    };
    const model = await scripted({ implement }, { host: bridgeHost() });
    const modelUrl = model.url.replace(bridgeHost(), "host.docker.internal");
    const settings = { box: "container", harness: "claude_code", command: null, modelUrl };
    const shop = await factory.project({ manifest: { merge_policy: "auto" }, settings });
    const card = await shop.card();
    await eventually(
      async () => (await factory.sql`select 1 from artifacts where name like 'checkpoint:%'`).length,
    );
    const { id } = (await card.show()).job;
    docker("rm", "--force", ...docker("ps", "--quiet", "--filter", `name=${id}`).split("\n"));
    expect((await card.waitsOn("pass_lost")).costUsd).toBeGreaterThan(0);

    model.script({ implement: { say: "Done." } });
    model.forget();
    await card.answer("resume");
    await card.ends("done");
    expect(model.heard()).toContain("remembered");
    expect(shop.repo.show("early.txt")).toBe("remembered");
  });
});

describeWith(["docker"], "with markers as the model's key and the forge's token", () =>
  onHost(
    "github",
    "in a container box",
    (world) => {
      afterAll(() => removeHoldings(join(world.factory.home, "sandbox")));

      test("neither is in the box, its image, the sandbox's files, the logs, the journal or the engine", async () => {
        const { factory, host } = world;
        const markers = ["marker-of-the-model-key", host.tokens.factory];
        await factory.act("credential.set", { name: "ANTHROPIC_API_KEY", value: markers[0] });
        let release = null;
        const implement = {
          run: ['env | tee "$HOME/control-of-the-search"; echo hello >hello.txt'],
          afterCalls: () => new Promise((resolve) => (release = resolve)),
        };
        const model = await scripted({ implement }, { host: bridgeHost(), key: markers[0] });
        const settings = {
          box: "container",
          harness: "claude_code",
          command: null,
          modelUrl: model.url,
          network: "none",
        };
        const card = await (await world.project({ settings })).card();
        await eventually(() => release, 200_000);

        const { id } = (await card.show()).job;
        const box = docker("ps", "--format", "{{.Names}}", "--filter", `name=\\.box\\.${id}-[0-9]+$`);
        /** Which of the markers, and of a text that has to be there, a command's output holds. */
        const found = (script, control) =>
          spawnSync(
            "sh",
            ["-c", `(${script}) | grep -aoF -e "$1" -e "$2" -e "$3" | sort -u`, "sh", ...markers, control],
            { encoding: "utf8" },
          ).stdout.trim();
        const places = [
          [`docker exec -u 1000 ${box} sh -c 'cat /proc/[0-9]*/environ'`, `pass.${id}`],
          [`docker top ${box}; docker inspect $(docker ps --quiet)`, "stream-json"],
          // The files of its image too.
          [`docker export ${box}`, "control-of-the-search"],
          [`find ${factory.home}/sandbox -type f -size -10M -exec cat {} +`, "control-of-the-search"],
        ];
        for (const [script, control] of places) expect(found(script, control), script).toBe(control);

        release();
        await eventually(async () => (await card.show()).job?.pullRequest);
        expect(await card.log()).toContain("control-of-the-search");
        const tables = await factory.sql`select tablename from pg_tables where schemaname = 'beeverforge'`;
        const rows = await Promise.all(
          tables.map(({ tablename }) => factory.sql`select * from ${factory.sql(tablename)}`),
        );
        const all = JSON.stringify([rows, factory.output, factory.inngest?.tap.bodies, model.heard()]);
        expect([id, ...markers].filter((text) => all.includes(text))).toEqual([id]);
      });
    },
    { env: inDocker, engine: component("inngest") ? "inngest" : "in-process" },
  ),
);
