import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { component, describeWith } from "../support/components.ts";
import { dockerEnv } from "../support/containers.ts";
import { sharedFactory } from "../support/factory.ts";
import { startMcpServer } from "../support/mcp-server.ts";
import { claudeFolder, startModel } from "../support/model.ts";
import { eventually } from "../support/waiting.ts";

const KEY = "dummy-key-for-the-scripted-model";
const everyStage = { preflight: { enabled: true }, review_mode: "blocking", merge_policy: "auto" };
const script = {
  size: { answer: { verdict: "fit", plan: "Write hello.txt", criteria: ["It greets"] } },
  implement: { run: ["echo hello >hello.txt; id -u >user.txt; touch broken"] },
  repair: { run: ["rm broken"] },
  review: {
    answer: { verdict: "approve", summary: "Fine", criteria: [{ passed: true, reason: "It does" }] },
  },
};

async function scripted(script, options) {
  const model = await startModel(script, options);
  onTestFinished(model.stop);
  return model;
}

const claude = (modelUrl, more) => ({ harness: "claude_code", command: null, modelUrl, ...more });

describe("the real Claude Code CLI in process boxes", () => {
  const factory = sharedFactory();

  test("a card waits for a credential, then for a valid one, and then goes through every role", async () => {
    const model = await scripted({ ...script, size: { error: { status: 401, message: "Invalid API key" } } });
    const shop = await factory.project({ manifest: everyStage, settings: claude(model.url) });
    const card = await shop.card();
    expect((await card.waitsOn("credentials")).wait.message).toContain("credential set ANTHROPIC_API_KEY");
    expect(model.requests()).toEqual([]);

    await factory.cli(["credential", "set", "ANTHROPIC_API_KEY"], { input: `${KEY}\r\n` });
    await card.answer("resume");
    expect((await card.waitsOn("credentials")).wait.message).toContain("refused ANTHROPIC_API_KEY");

    model.script(script);
    await card.answer("resume");
    const job = await card.ends("done");
    expect(["implement", "repair", "review"].map(model.passes)).toEqual([1, 1, 1]);
    expect(job.costUsd).toBeGreaterThan(0);
    expect(await card.log()).toContain("rm broken");
    expect(shop.repo.show("hello.txt")).toBe("hello");
  });

  test("spending stops in mid-pass at max_cost_usd, with the work kept", async () => {
    await factory.act("credential.set", { name: "ANTHROPIC_API_KEY", value: KEY });
    const model = await scripted({ implement: { run: Array(50).fill("echo more >>work.txt") } });
    const shop = await factory.project({ manifest: { max_cost_usd: 0.02 }, settings: claude(model.url) });
    const job = await (await shop.card()).waitsOn("budget");
    expect(model.requests().length).toBeLessThan(15);
    expect(job).toMatchObject({ hasWork: true, costUsd: expect.toSatisfy((cost) => cost >= 0.02) });
  });

  test("a usage limit holds every job on that credential until its reset, across a restart", async () => {
    await factory.act("credential.remove", { name: "ANTHROPIC_API_KEY" }).catch(() => {});
    await factory.act("credential.set", { name: "CLAUDE_CODE_OAUTH_TOKEN", value: `sk-ant-oat01-${KEY}` });
    const reset = Math.floor(Date.now() / 1000) + 7200;
    let requests = 0;
    let sent = {};
    // aimock cannot set these headers.
    const vendor = createServer((request, response) => {
      if (request.method === "POST") requests++;
      sent = request.headers;
      const limit = { status: "rejected", reset, "representative-claim": "five_hour" };
      const headers = Object.entries(limit).map(([name, value]) => [
        `anthropic-ratelimit-unified-${name}`,
        String(value),
      ]);
      response.writeHead(429, Object.fromEntries([...headers, ["content-type", "application/json"]]));
      response.end(
        JSON.stringify({ type: "error", error: { type: "rate_limit_error", message: "Limit reached" } }),
      );
    });
    await once(vendor.listen(0, "127.0.0.1").unref(), "listening");
    const settings = claude(`http://127.0.0.1:${vendor.address().port}`);
    async function limitedCard() {
      const card = await (await factory.project({ settings, manifest: { recovery_max_attempts: 0 } })).card();
      await eventually(async () =>
        (await card.show()).job?.status.includes(new Date(reset * 1000).toISOString()),
      );
      return card;
    }

    const first = await limitedCard();
    const before = requests;
    expect(sent).toMatchObject({
      authorization: `Bearer sk-ant-oat01-${KEY}`,
      "anthropic-beta": expect.stringContaining("oauth"),
    });
    await factory.kill("worker");
    for (const card of [first, await limitedCard(), await limitedCard()])
      expect((await card.show()).job.wait).toBeNull();
    expect(requests).toBe(before);
  });
});

describe("a CLI that gives its result and never exits", () => {
  const toolbox = mkdtempSync(join(tmpdir(), "beeverforge-toolbox-"));
  const wrapper = `#!/bin/sh\n'${join(claudeFolder(), "claude")}' "$@"\nsleep 600\n`;
  writeFileSync(join(toolbox, "claude"), wrapper, { mode: 0o755 });
  const factory = sharedFactory({ env: { BEEVERFORGE_TOOLBOX_DIR: toolbox } });
  afterAll(() => rmSync(toolbox, { recursive: true }));

  test("is ended after a short grace, and counts as finished", async () => {
    await factory.act("credential.set", { name: "ANTHROPIC_API_KEY", value: KEY });
    const model = await scripted({ implement: { run: ["echo hello >hello.txt"] } });
    const shop = await factory.project({ settings: claude(model.url) });
    expect((await (await shop.card()).waitsOn("merge")).costUsd).toBeGreaterThan(0);
    expect(model.passes("implement")).toBe(1);
  });
});

describeWith(["docker"], "the real Claude Code CLI in container boxes", () => {
  const docker = (...args) => execFileSync("docker", args, { encoding: "utf8" }).trim();
  const factory = sharedFactory({
    env: dockerEnv(),
    engine: component("inngest") ? "inngest" : "in-process",
  });

  test("a card is merged through a worker's death in mid-pass, and no container is left", async () => {
    await factory.act("credential.set", { name: "ANTHROPIC_API_KEY", value: KEY });
    const host = docker(
      "network",
      "inspect",
      "bridge",
      "--format",
      "{{(index .IPAM.Config 0).Subnet}}",
    ).replace(/0\/\d+$/, "1");
    const implement = () => factory.kill("worker").then(() => script.implement);
    let killed = null;
    const model = await scripted({ ...script, implement: () => (killed ??= implement()) }, { host });
    const shop = await factory.project({
      manifest: { ...everyStage, setup: "touch prepared" },
      settings: claude(model.url, { box: "container" }),
    });
    const job = await (await shop.card()).ends("done");
    expect(model.passes("implement")).toBe(1);
    expect(shop.repo.git("ls-tree", "--name-only", "main")).toBe(
      ".beeverforge\nREADME.md\nhello.txt\nuser.txt",
    );
    expect(shop.repo.show("user.txt")).toBe("1000");
    expect(docker("ps", "--all", "--format", "{{.Names}}")).not.toContain(job.id);
  });

  test("in a restricted box it calls an MCP server through the gateway, which adds the credential", async () => {
    const value = "token-of-the-directory";
    await factory.act("credential.set", { name: "ANTHROPIC_API_KEY", value: KEY });
    await factory.act("credential.set", { name: "DOCS_TOKEN", value });
    const server = await startMcpServer();
    onTestFinished(server.stop);
    const model = await scripted({
      implement: { run: ["touch hello.txt"], tools: [{ name: "mcp__docs__whoami", input: {} }] },
    });
    const mcpServers = { docs: { url: server.url, credential: "DOCS_TOKEN" } };
    const shop = await factory.project({
      settings: claude(model.url, { box: "container", network: "restricted", mcpServers }),
    });
    await (await shop.card()).waitsOn("merge");
    expect(model.heard()).toContain(`You are Bearer ${"*".repeat(value.length)}.`);
    expect(new Set(server.seen.map(({ headers }) => headers.authorization))).toEqual(
      new Set([`Bearer ${value}`]),
    );
  });
});
