import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { says } from "../support/agent.ts";
import { sharedFactory } from "../support/factory.ts";
import { startMcpServer } from "../support/mcp-server.ts";
import { eventually } from "../support/waiting.ts";

const url = "http://127.0.0.1:9/mcp";
const approves = says({ verdict: "approve", summary: "Fine", criteria: [] });

/** Shell that calls `whoami` on each server that the pass was given, and prints the answers. */
const calls = `'${process.execPath}' --input-type=module -e '
import { readFileSync } from "node:fs";
import { Client, StreamableHTTPClientTransport } from "${import.meta.resolve("@modelcontextprotocol/client")}";
const { mcpServers } = JSON.parse(readFileSync(process.env.BEEVERFORGE_MCP_CONFIG, "utf8"));
for (const [name, { url, headers }] of Object.entries(mcpServers)) {
  const client = new Client({ name: "agent", version: "1.0.0" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  console.log(name, (await client.callTool({ name: "whoami" })).content[0].text);
  await client.close();
}'`;

describe("a project's MCP servers", () => {
  const factory = sharedFactory();

  test("a pass without a model calls them through restarts, with credentials that its box never has", async () => {
    const server = await startMcpServer();
    onTestFinished(server.stop);
    const [first, second] = ["first-value-of-the-token", "the-value-that-replaces-it"];
    const shop = await factory.project({
      manifest: { review_mode: "blocking", merge_policy: "auto" },
      agent: {
        implement: `${calls} >before.txt; { env; cat "$BEEVERFORGE_MCP_CONFIG"; } >"$DIR/had"; hold called; ${calls} >after.txt`,
        review: `${calls} >"$DIR/reviewer"; ${approves}`,
      },
    });
    const set = await factory.cli([
      ...["project", "set", shop.name],
      ...["--mcp-server", `docs:url=${server.url},credential=DOCS_TOKEN`],
      ...["--mcp-server", `rules:url=${server.url},credential=docs-token,header=X-Api-Key,roles=review`],
    ]);
    expect(set.stdout + set.stderr).toContain("credential set DOCS_TOKEN");
    const check = async () =>
      (await factory.act("doctor", { project: shop.name })).checks.find(({ name }) =>
        name.endsWith("server docs"),
      );
    expect(await check()).toMatchObject({ status: "failed", credentials: ["DOCS_TOKEN"] });
    const card = await shop.card();
    expect((await card.waitsOn("credentials")).wait.message).toContain("credential set DOCS_TOKEN");
    expect(shop.agent.launches()).toEqual([]);

    expect((await factory.act("credential.set", { name: "DOCS_TOKEN", value: first })).warning).toBeNull();
    expect(await check()).toMatchObject({ status: "ok" });
    await card.answer("resume");
    await eventually(() => shop.agent.holding("called"));
    expect(
      spawnSync("grep", ["-rlF", first, join(factory.home, "sandbox")], { encoding: "utf8" }).stdout,
    ).toBe("");
    await factory.act("credential.set", { name: "DOCS_TOKEN", value: second });
    await factory.kill("worker");
    await factory.kill("sandbox");
    shop.agent.release("called");
    await card.ends("done");

    const noted = (name) => readFileSync(join(shop.agent.dir, name), "utf8");
    const stars = (value) => "*".repeat(value.length);
    expect(shop.agent.launches()).toEqual(["implement", "review"]);
    expect([shop.repo.show("before.txt"), shop.repo.show("after.txt"), noted("reviewer")]).toEqual([
      `docs You are Bearer ${stars(first)}.`,
      `docs You are Bearer ${stars(second)}.`,
      `rules You are ${stars(second)}.\n`,
    ]);
    expect(
      new Set(server.seen.map(({ headers }) => `${headers.authorization} ${headers["x-api-key"]}`)),
    ).toEqual(new Set([`Bearer ${first} undefined`, `Bearer ${second} undefined`, `undefined ${second}`]));
    expect(noted("had")).toContain("/mcp/docs");
    for (const kept of [first, server.url]) expect(noted("had")).not.toContain(kept);
  });

  test("bad ones are refused with what to do, and their secrets are stored nowhere", async () => {
    const { name } = await factory.project({ settings: { credentials: ["IN_BOX"] } });
    const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
    for (const [mcpServers, told] of [
      [{ "My Docs": { url } }, "lower-case letters"],
      [{ docs: {} }, "either a command or a url"],
      [{ docs: { url, command: "docs" } }, "either a command or a url"],
      [{ docs: { url: "file:///docs" } }, "starts with http"],
      [{ docs: { url: `${url}?key=${token}` } }, "every viewer could read"],
      [{ docs: { command: `docs --key ${token}` } }, "every viewer could read"],
      [{ docs: { command: "docs", credential: "A" } }, "runs in the box"],
      [{ docs: { url, header: "X-Api-Key" } }, "Name the credential"],
      [{ docs: { url, credential: "A", header: "Host" } }, "needs that header"],
      [{ docs: { url, credential: "IN_BOX" } }, "stays out of boxes"],
      [{ docs: { url, roles: ["reviewer"] } }, "Choose size"],
    ])
      await expect(factory.act("project.set", { name, mcpServers })).rejects.toThrow(told);

    const forge = { forge: "gitea", repo: "http://127.0.0.1:9/team/shop" };
    await expect(
      factory.act("project.set", {
        name,
        ...forge,
        mcpServers: { docs: { url, credential: "GITEA_TOKEN" } },
      }),
    ).rejects.toThrow("and the credential of an MCP server");
    const flag = ["--mcp-server", `docs:url=${url}`];
    expect((await factory.cli(["project", "set", name, ...flag, ...flag])).stderr).toContain(
      "Two servers are named docs",
    );
    expect((await factory.act("project.list")).find((it) => it.name === name).mcpServers).toEqual({});
    const audit = JSON.stringify(await factory.act("audit.list"));
    expect(audit).toContain("key=***");
    expect(audit).not.toContain(token);
  });
});
