import { once } from "node:events";
import { request } from "node:http";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { gatewayStandIns } from "../../core/contracts/spending/gateway.ts";
import { boxSpec, read, shellCommand, sourceRepository } from "../support/boxes.ts";
import { startMcpServer } from "../support/mcp-server.ts";
import { sandboxProcess } from "../support/sandbox.ts";
import { startVendor } from "../support/vendor.ts";
import { eventually } from "../support/waiting.ts";

const KEY = "marker-of-the-servers-credential";
const MASK = "*".repeat(KEY.length);
const sandbox = await sandboxProcess("process");
const source = sourceRepository(sandbox.folder, { "a.txt": "a" });
afterAll(() => sandbox.dispose());

/** A running command that may reach `server` as "docs", and has no model. The test sends its requests for it. */
async function startPass(server) {
  const spec = boxSpec(source, { gateway: true });
  const env = { URL: gatewayStandIns.url, TOKEN: gatewayStandIns.token };
  const command = shellCommand('echo "$URL $TOKEN"; sleep 600', { env });
  onTestFinished(() => sandbox.box.remove(spec.id).then(server.stop));
  await sandbox.box.start(spec, command, source);
  const { stdout } = await read(sandbox.box, spec, command, (seen) => seen.stdout.includes("\n"));
  const [url, token] = stdout.split(/\s/);
  const { gateway } = sandbox.box;
  const headers = { authorization: `Bearer ${token}`, cookie: "a=b" };
  await gateway.grantMcp(spec.id, command.key, [
    { name: "docs", url: server.url, headers: { authorization: `Bearer ${KEY}` } },
  ]);
  return {
    url,
    headers,
    ask: () => fetch(`${url}/mcp/docs`, { method: "POST", headers, body: "{}" }),
    end: () => sandbox.box.kill(spec.id, command.key),
    reading: () => gateway.read(spec.id, command.key, null),
  };
}

test("a session's calls, notifications and end pass through, with the credential added and masked, at no cost", async () => {
  const server = await startMcpServer();
  const pass = await startPass(server);
  const transport = new StreamableHTTPClientTransport(new URL(`${pass.url}/mcp/docs`), {
    requestInit: { headers: pass.headers },
  });
  const client = new Client({ name: "agent", version: "1.0.0" });
  let notified = false;
  client.setNotificationHandler("notifications/tools/list_changed", () => {
    notified = true;
  });
  await client.connect(transport);
  expect((await client.callTool({ name: "whoami" })).content[0].text).toBe(`You are Bearer ${MASK}.`);
  await eventually(() => server.announce() && notified);
  const { sessionId } = transport;
  await transport.terminateSession();
  await client.close();

  expect(
    new Set(server.seen.map(({ method, path, headers }) => `${method} ${path} ${headers.authorization}`)),
  ).toEqual(new Set(["POST", "GET", "DELETE"].map((method) => `${method} /directory Bearer ${KEY}`)));
  expect(server.seen.find(({ method }) => method === "DELETE").headers).toMatchObject({
    "mcp-session-id": sessionId,
    "mcp-protocol-version": expect.any(String),
  });
  expect(JSON.stringify(server.seen)).not.toMatch(/pass\.box|cookie/);
  expect(await pass.reading()).toMatchObject({ usage: [], heldUsd: 0, trouble: null });
});

test("other names, paths and methods, a wrong token and the token of an ended pass reach no server", async () => {
  const server = await startVendor(() => "{}");
  const pass = await startPass(server);
  // Unlike fetch, this sends a path as it is written.
  async function status(path, options) {
    const sent = request(pass.url, { path, method: "POST", headers: pass.headers, ...options }).end();
    const [reply] = await once(sent, "response");
    return reply.resume().statusCode;
  }
  for (const path of ["/mcp/", "/mcp/other", "/mcp/docs/more", "/mcp/docs/../admin", "/mcp/docs?a=b"])
    expect(await status(path), path).toBe(404);
  expect(await status("/mcp/docs", { method: "PUT" })).toBe(404);
  expect(await status("/mcp/docs", { headers: { authorization: `Bearer ${KEY}` } })).toBe(401);
  await pass.end();
  expect(await status("/mcp/docs")).toBe(401);
  expect(server.seen).toEqual([]);
});

test("a server's errors are masked and are no trouble of the model, and its redirect is not followed", async () => {
  const server = await startVendor((response) => {
    response.writeHead(404, { "mcp-session-id": KEY, "set-cookie": "a=b" });
    return `No session for ${KEY}`;
  });
  const pass = await startPass(server);
  const lost = await pass.ask();
  expect([lost.status, await lost.text()]).toEqual([404, `No session for ${MASK}`]);
  expect([lost.headers.get("mcp-session-id"), lost.headers.get("set-cookie")]).toEqual([MASK, null]);

  for (const [status, told] of [
    [307, "it redirects"],
    [401, "it wants another credential"],
  ]) {
    server.reply = (response) => response.writeHead(status, { location: `${server.url}/elsewhere` }) && KEY;
    const reply = await pass.ask();
    expect([reply.status, await reply.text()]).toEqual([503, expect.stringContaining(told)]);
  }
  expect(server.seen.map(({ url }) => url)).toEqual(["/", "/", "/"]);

  server.reply = (response) => void response.destroy();
  expect(await (await pass.ask()).text()).toContain("no whole reply from the MCP server docs");
  expect((await pass.reading()).trouble).toBeNull();
});
