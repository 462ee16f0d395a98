import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { gatewayStandIns, knownCost } from "../../core/contracts/spending/gateway.ts";
import { Meter } from "../../sandbox/gateway/meter.ts";
import { boxSpec, read, shellCommand, sourceRepository } from "../support/boxes.ts";
import { sandboxProcess } from "../support/sandbox.ts";
import { completion, sse, startVendor } from "../support/vendor.ts";
import { eventually } from "../support/waiting.ts";

const KEY = "marker-of-the-real-key";
const MASK = "*".repeat(KEY.length);
const proxy = await startVendor(() => completion(1, 1));
const proxies = { http_proxy: proxy.url, no_proxy: "", npm_config_proxy: "", npm_config_http_proxy: "" };
const sandbox = await sandboxProcess("process", { env: proxies });
const source = sourceRepository(sandbox.folder, { "a.txt": "a" });
afterAll(() => sandbox.dispose().then(proxy.stop));

/** A dollar for a thousand tokens of output, and nothing for input. */
const prices = { own: { input: 0, output: 1000 } };
const routes = { anthropic: "/v1/messages", responses: "/v1/responses", chat: "/v1/chat/completions" };

/** A running command behind the gateway. The test sends its requests for it. */
async function startPass(protocol, reply, terms = {}, { script = "sleep 100", ...changes } = {}) {
  const vendor = await startVendor(reply);
  const spec = boxSpec(source, { gateway: true });
  const env = { URL: gatewayStandIns.url, TOKEN: gatewayStandIns.token };
  const command = shellCommand(`echo "$URL $TOKEN"; ${script}`, { env, ...changes });
  onTestFinished(() => sandbox.box.remove(spec.id).then(vendor.stop));
  await sandbox.box.start(spec, command, source);
  const { stdout } = await read(sandbox.box, spec, command, (seen) => seen.stdout.includes("\n"));
  const [url, token] = stdout.split(/\s/);
  const { gateway } = sandbox.box;
  const api = { protocol, url: `${vendor.url}/v1` };
  const pass = {
    vendor,
    token,
    end: () => sandbox.box.kill(spec.id, command.key),
    grant: (more) =>
      gateway.grant(spec.id, command.key, {
        api,
        key: KEY,
        prices,
        limitUsd: null,
        allowanceUsd: null,
        ...more,
      }),
    reading: () => gateway.read(spec.id, command.key, null),
    until: (holds) =>
      eventually(() => pass.reading().then((reading) => reading && holds(reading) && reading)),
    ask: (
      body = {},
      { path = routes[protocol], headers = { authorization: `Bearer ${token}` }, ...init } = {},
    ) =>
      fetch(`${url}${path}`, {
        method: "POST",
        headers,
        body: JSON.stringify({ model: "own", max_tokens: 500, ...body }),
        ...init,
      }),
  };
  await pass.grant(terms);
  return pass;
}

const anthropic = { input_tokens: 100, cache_read_input_tokens: 2000, cache_creation_input_tokens: 400 };
const responses = { input_tokens: 2100, input_tokens_details: { cached_tokens: 2000 }, output_tokens: 30 };
const chat = { prompt_tokens: 2100, prompt_tokens_details: { cached_tokens: 2000 }, completion_tokens: 30 };
const messageStart = { type: "message_start", message: { usage: { ...anthropic, output_tokens: 1 } } };
const moonshot = { prompt_tokens: 2100, cached_tokens: 2000, completion_tokens: 30 };

test.each([
  ["anthropic", "whole", JSON.stringify({ type: "message", usage: { ...anthropic, output_tokens: 30 } })],
  ["anthropic", "streamed", sse(messageStart, { type: "message_delta", usage: { output_tokens: 30 } })],
  ["responses", "whole", JSON.stringify({ usage: responses })],
  ["responses", "streamed", sse({ type: "response.completed", response: { usage: responses } })],
  ["chat", "whole", JSON.stringify({ choices: [{ finish_reason: "stop" }], usage: chat })],
  [
    "chat",
    "streamed",
    `${sse({ choices: [{ delta: { content: "ñ" } }], usage: null }, { choices: [], usage: chat })}data: [DONE]\n\n`,
  ],
  ["chat", "Moonshot's", sse({ choices: [{ delta: {}, finish_reason: "stop", usage: moonshot }] })],
])("a reply of %s, %s, arrives as it is and is metered at list prices", async (protocol, _, reply) => {
  const pass = await startPass(protocol, (response) => {
    for (const byte of Buffer.from(reply)) response.write(Buffer.of(byte));
    return "";
  });
  const model = protocol === "anthropic" ? "claude-sonnet-4-5" : "gpt-4o";
  expect(await (await pass.ask({ model })).text()).toBe(reply);
  const cacheWrite = protocol === "anthropic" ? 400 : 0;
  const micro = cacheWrite ? 100 * 3 + 2000 * 0.3 + 400 * 3.75 + 30 * 15 : 100 * 2.5 + 2000 * 1.25 + 30 * 10;
  const tokens = { input: 100, cacheRead: 2000, cacheWrite, output: 30 };
  expect((await pass.reading()).usage).toEqual([
    { model, requests: 1, tokens, costUsd: expect.closeTo(micro / 1e6, 9) },
  ]);
});

test("the real key goes where the token was, and a stream is asked for its usage", async () => {
  const pass = await startPass("chat", () => completion(1, 1));
  await pass.ask({ stream: true });
  await pass.ask({}, { headers: { "x-api-key": `sk-ant-api${pass.token}`, cookie: "a=b" } });
  const [first, second] = pass.vendor.seen;
  expect([first.headers.authorization, second.headers["x-api-key"]]).toEqual([`Bearer ${KEY}`, KEY]);
  expect(first.body.stream_options).toEqual({ include_usage: true });
  expect(JSON.stringify(pass.vendor.seen)).not.toMatch(/pass\.box|cookie/);
});

test("other routes, bad requests, wrong tokens and the token of an ended pass reach no model", async () => {
  const pass = await startPass("chat", () => completion(1, 1));
  const answers = [
    await pass.ask({}, { path: "/v1/files" }),
    await pass.ask({}, { path: routes.anthropic }),
    await pass.ask({}, { method: "DELETE" }),
    await pass.ask({}, { body: "not JSON" }),
    await pass.ask({ background: true }),
    await pass.ask({ long: "x".repeat(33 * 2 ** 20) }),
    await pass.ask({}, { headers: {} }),
    await pass.ask({}, { headers: { authorization: pass.token.replace(/.{8}$/, "00000000") } }),
    await pass.end().then(pass.ask),
  ];
  expect(answers.map(({ status }) => status)).toEqual([404, 404, 404, 400, 400, 413, 401, 401, 401]);
  expect(pass.vendor.seen).toEqual([]);
});

test("the status and headers tell a limit and a wrong key, the text does not, and neither costs anything", async () => {
  const pass = await startPass("chat", () => JSON.stringify({ error: "429 rate limit", usage: chat }));
  const troubleAfter = async (status, headers, error = {}) => {
    if (status)
      pass.vendor.reply = (response) => response.writeHead(status, headers) && JSON.stringify({ error });
    expect(await (await pass.ask()).text()).not.toContain(KEY);
    return (await pass.reading()).trouble;
  };
  expect(await troubleAfter()).toBeNull();
  expect(await troubleAfter(400, {}, { message: "rate limit" })).toBeNull();
  expect(await troubleAfter(529)).toMatchObject({ kind: "outage", final: false });
  expect(await troubleAfter(429, { "retry-after": "2" })).toMatchObject({ kind: "limited", final: false });
  const refused = await troubleAfter(401, {}, { message: `${KEY} is wrong` });
  expect(refused).toMatchObject({
    kind: "unauthorized",
    final: true,
    reason: expect.stringMatching(/^401 \*+ is wrong/),
  });
  expect((await pass.reading()).usage).toMatchObject([{ requests: 1 }]);
});

const tooFast = {
  code: "rate_limit_exceeded",
  message: `Rate limit for ${KEY}. Please try again in 1m30.5s.`,
};
const failed = (error) => ({ type: "response.failed", response: { usage: null, error } });

test("an error within a reply of 200 is a trouble too, and is free unless the model had begun", async () => {
  const pass = await startPass("chat", () => "");
  const after = async (protocol, reply) => {
    await pass.grant({ api: { protocol, url: `${pass.vendor.url}/v1` } });
    pass.vendor.reply = () => reply;
    expect(await (await pass.ask({}, { path: routes[protocol] })).text()).toBe(reply.replace(KEY, MASK));
    const { trouble, usage } = await pass.reading();
    return [trouble?.kind, usage[0]?.requests ?? 0];
  };
  const error = (type) => ({ type: "error", error: { type, message: "No." } });
  const opening = { choices: [{ delta: { role: "assistant", content: "" } }] };
  expect([
    await after("anthropic", sse(error("rate_limit_error"))),
    await after("responses", sse(failed({ code: "context_length_exceeded" }))),
    await after("responses", sse({ type: "error", code: "server_error" })),
    await after("chat", sse(opening, { error: { code: 429 } })),
    await after("chat", JSON.stringify({ error: { code: 502 } })),
    await after("chat", sse({ choices: [{ delta: { content: "So" } }] }, { error: { code: 429 } })),
    await after("anthropic", sse(messageStart, error("overloaded_error"))),
    await after("responses", sse({ type: "response.created", response: { error: null } }, failed(tooFast))),
  ]).toEqual([
    ["limited", 0],
    [undefined, 0],
    ["outage", 0],
    ["limited", 0],
    ["outage", 0],
    ["limited", 1],
    ["outage", 2],
    ["limited", 2],
  ]);
  const { reason, final } = (await pass.reading()).trouble;
  expect([reason.includes(KEY), final]).toEqual([false, true]);
});

const tomorrow = new Date(Date.now() + 86_400_000).toISOString().slice(0, 10);
const spendLimit = `You have reached your specified workspace API usage limits. You will regain access on ${tomorrow} at 00:00 UTC.`;

test.each([
  [spendLimit, { kind: "limited", resetsAt: Date.parse(tomorrow) }],
  ["You're out of extra usage. Add more at claude.ai/settings/usage and keep going.", { kind: "limited" }],
  ["Your credit balance is too low to access the Anthropic API.", { kind: "unauthorized", noCredit: true }],
])("Anthropic's 400 %j ends the pass, unless it only quotes the request", async (message, trouble) => {
  const refuse = (response, { body }) =>
    response.writeHead(400) &&
    JSON.stringify({ error: { type: "invalid_request_error", message: `${message}${body.more}` } });
  const pass = await startPass("anthropic", refuse);
  await (await pass.ask({ more: ": Extra inputs are not permitted" })).text();
  expect((await pass.reading()).trouble).toBeNull();
  await (await pass.ask({ more: "" })).text();
  expect(await pass.reading()).toMatchObject({ usage: [], trouble: { ...trouble, final: true } });
});

const tierCap = `You have reached your API usage limits: your organization has crossed its monthly API usage threshold, set based on your organization's API tier. You will regain access on ${tomorrow} at 00:00 UTC.`;
const capDetails = { error_code: "enforced_spend_limit_reached" };
const untilTomorrow = { kind: "limited", resetsAt: Date.parse(tomorrow), final: true };
const billingCodes = [
  "credit_balance_exhausted",
  "organization_usage_limit_exceeded",
  "organization_spend_limit_exceeded",
  "project_spend_limit_exceeded",
  "api_key_spend_limit_exceeded",
];

test.each([
  [429, { type: "rate_limit_error", message: tierCap, details: capDetails }, untilTomorrow],
  [
    429,
    { message: `Capped. You will regain access on ${tomorrow} at 00:00 UTC.`, details: capDetails },
    untilTomorrow,
  ],
  [
    403,
    { message: "You've reached your weekly (7-day) usage limit. Your quota will reset." },
    { kind: "limited", final: true },
  ],
  [429, { code: "rate_limit_exceeded", message: "Slow down" }, { kind: "limited", final: false }],
  ...billingCodes.map((code) => [
    429,
    { code, message: "No" },
    { kind: "unauthorized", noCredit: true, final: true },
  ]),
])("a %i with %j is told from a short limit and from a bad key", async (status, error, trouble) => {
  const pass = await startPass(
    "responses",
    (response) => response.writeHead(status) && JSON.stringify({ error }),
  );
  await (await pass.ask({})).text();
  expect((await pass.reading()).trouble).toMatchObject(trouble);
});

test("outside an open network, the vendor gets no tool of its own and no address to fetch", async () => {
  const pass = await startPass("responses", () => "{}");
  const url = "https://elsewhere.invalid/a";
  const own = [{ type: "function", name: "f" }, { name: "Bash" }, { type: "custom" }];
  const vendors = ["web_search", "web_fetch_20250910", "mcp", "builtin_function", "new"].map((type) => ({
    type,
  }));
  const inline = [
    { type: "input_image", image_url: "data:image/png;base64,AA" },
    { type: "tool_use", input: { image_url: url } },
  ];
  const offering = (tools) => ({
    tools: [...tools, { type: "namespace", tools }],
    input: [{ type: "additional_tools", tools }, ...inline],
  });
  const full = { ...offering([...own, ...vendors]), mcp_servers: [{ url }], web_search_options: {} };
  await pass.ask(full);
  await pass.grant({ network: "restricted" });
  await pass.ask(full);
  await pass.grant({ network: "none" });
  for (const body of [
    { tools: vendors },
    { model: "own:online" },
    { messages: [{ content: [{ type: "tool_result", content: [{ source: { type: "url", url } }] }] }] },
    { messages: [{ content: [{ image_url: { url } }] }] },
    { input: [{ content: [{ type: "input_file", file_url: url }] }] },
  ])
    expect(await (await pass.ask(body)).text()).toContain("network is not open");
  const asked = { model: "own", max_tokens: 500 };
  expect(pass.vendor.seen.map(({ body }) => body)).toEqual([
    { ...asked, ...full },
    { ...asked, ...offering(own) },
  ]);
});

test("a grant's headers go with the key, and a server that repeats them tells the box nothing", async () => {
  const headers = { authorization: "Bearer marker-of-the-proxy", "x-team": "marker-of-the-team" };
  const repeat = (response, seen) => response.writeHead(403) && JSON.stringify(seen.headers);
  const pass = await startPass("anthropic", repeat, { headers });
  expect(await (await pass.ask({}, { headers: { "x-api-key": pass.token } })).text()).not.toContain("marker");
  expect(pass.vendor.seen[0].headers).toMatchObject({ ...headers, "x-api-key": KEY });
});

test.each([
  [200, "identity", Buffer.from],
  [200, "gzip", gzipSync],
  [200, "deflate", deflateSync],
  [200, "gzip, br", (text) => brotliCompressSync(gzipSync(text))],
  [400, "gzip", gzipSync],
])("a reply of %i in %s is masked, with its headers, and is metered", async (status, coding, encode) => {
  const token = "marker-of-the-proxy";
  const reply = (...told) => sse({ choices: [], usage: chat }, { error: { message: `${told} is wrong` } });
  const repeat = (response) => {
    response.writeHead(status, {
      "content-encoding": coding,
      "x-request-id": KEY,
      [`x-codex-${token}`]: "1",
    });
    for (const byte of encode(reply(KEY, token))) response.write(Buffer.of(byte));
    return "";
  };
  const pass = await startPass("chat", repeat, { headers: { "x-proxy-token": token } });
  const answer = await pass.ask();
  expect(await answer.text()).toBe(reply(MASK, "*".repeat(token.length)));
  expect(answer.headers.get("x-request-id")).toBe(MASK);
  expect([...answer.headers].join()).not.toContain("marker");
  expect(knownCost((await pass.reading()).usage)).toBe(status === 200 ? 0.03 : 0);
});

test("a reply that cannot be decompressed, or that breaks off within the key, tells the box none of it", async () => {
  const pass = await startPass(
    "chat",
    (response) => response.writeHead(200, { "content-encoding": "other" }) && KEY,
  );
  const refused = await pass.ask();
  expect([refused.status, await refused.text()]).toEqual([503, expect.not.stringContaining("marker")]);

  const whole = sse({ choices: [] });
  let cut = null;
  pass.vendor.reply = (response) => {
    response.write(`${whole}data: ${KEY.slice(0, -1)}`);
    cut = () => response.destroy();
  };
  let received = "";
  const receive = async () => {
    for await (const chunk of (await pass.ask()).body) {
      received += Buffer.from(chunk);
      cut();
    }
  };
  await expect(receive()).rejects.toThrow();
  expect(received).toBe(whole);
});

test("a pass that falls silent over an open request has had an outage", async () => {
  const asked = join(sandbox.folder, "asked");
  const script = `until [ -e '${asked}' ]; do echo; sleep 0.05; done; sleep 100`;
  const pass = await startPass("chat", () => writeFileSync(asked, ""), {}, { script, silenceMs: 1000 });
  await expect(pass.ask()).rejects.toThrow();
  expect((await pass.reading()).trouble).toMatchObject({ kind: "outage" });
});

test("a request that breaks off counts for more than was seen, and one that was never sent for nothing", async () => {
  const begun = sse(messageStart, { type: "content_block_delta", delta: { text: "word ".repeat(100) } });
  const pass = await startPass(
    "anthropic",
    (response) => void response.write(begun, () => response.destroy()),
  );
  await expect(pass.ask().then((reply) => reply.text())).rejects.toThrow();
  const { usage } = await pass.until((reading) => reading.usage.length > 0);
  expect(usage[0].tokens).toMatchObject({
    cacheRead: 2000,
    output: expect.toSatisfy((n) => n > 100 && n <= 500),
  });

  pass.vendor.stop();
  expect((await pass.ask()).status).toBe(503);
  expect(await pass.reading()).toMatchObject({ usage, heldUsd: 0, trouble: { kind: "outage" } });
});

test("of ten requests at once, no more start than the cap can bear", async () => {
  let release = () => {};
  const released = new Promise((resolve) => (release = resolve));
  const pass = await startPass("chat", () => released.then(() => completion(1, 400)), { limitUsd: 1 });
  for (let n = 0; n < 10; n++) pass.ask().catch(() => {});
  await pass.until(({ heldUsd, wantedUsd }) => heldUsd === 1 && wantedUsd === 0.5);
  release();
  const { usage } = await pass.until(({ heldUsd, usage }) => heldUsd === 0 && knownCost(usage) >= 1);
  expect([pass.vendor.seen.length, knownCost(usage)]).toEqual([3, expect.closeTo(1.2)]);
});

test("a model without a price counts at the assumed rate, and runs under a cap that its reservation exceeds", async () => {
  const pass = await startPass("chat", () => completion(10_000, 2000), { limitUsd: 0.5 });
  const ask = () => pass.ask({ model: "home-made", max_tokens: undefined });
  for (const _ of [1, 2]) expect((await ask()).status).toBe(200);
  ask().catch(() => {});
  const { usage, wantedUsd } = await pass.until(({ wantedUsd, heldUsd }) => wantedUsd && heldUsd === 0);
  expect(usage).toMatchObject([{ model: "home-made", requests: 2, costUsd: 0.6, estimated: true }]);
  expect([wantedUsd, pass.vendor.seen.length]).toEqual([expect.closeTo(9.6), 2]);
});

test("a stored ledger with a model that was refused for want of a price opens with all of its usage", () => {
  const file = join(sandbox.folder, "meter.jsonl");
  const tokens = { input: 1e6, cacheRead: 0, cacheWrite: 0, output: 0 };
  const usage = [
    { model: "own", requests: 1, tokens, costUsd: 2 },
    { model: "home-made", requests: 1, tokens, costUsd: null },
  ];
  const trouble = { kind: "unpriced", reason: "No price.", resetsAt: null, final: true };
  writeFileSync(file, JSON.stringify({ usage, trouble, open: [] }));
  expect(new Meter(file).reading()).toMatchObject({
    usage: [{ costUsd: 2 }, { costUsd: 15, estimated: true }],
    trouble: null,
  });
});

test("a killed sandbox loses no spend, has no key on its disk, and holds requests until it gets it again", async () => {
  const pass = await startPass("chat", (_, { body }) => (body.hang ? null : completion(1, 100)));
  await pass.ask();
  pass.ask({ hang: true }).catch(() => {});
  await eventually(() => pass.vendor.seen.length === 2);
  await sandbox.stop("SIGKILL");
  expect(spawnSync("grep", ["-rl", KEY, sandbox.stateDir]).status).toBe(1);
  await sandbox.start();

  const waiting = pass.ask();
  const { usage, granted } = await pass.reading();
  expect([granted, usage[0].requests, pass.vendor.seen.length]).toEqual([null, 2, 2]);
  expect(knownCost(usage)).toBeGreaterThan(0.1);
  await pass.grant();
  await (await waiting).text();
  await sandbox.stop("SIGKILL").then(sandbox.start);
  expect(knownCost((await pass.reading()).usage)).toBeCloseTo(knownCost(usage) + 0.1);
});

test("a key that was pasted with a typographic quote is a wrong key, not an outage", async () => {
  const pass = await startPass("chat", () => completion(1, 1), { key: `“${KEY}”` });
  expect((await pass.ask()).status).toBe(401);
  expect(await pass.reading()).toMatchObject({ usage: [], trouble: { kind: "unauthorized", final: true } });
});

test("a model elsewhere is reached through the sandbox's proxy", async () => {
  const api = { protocol: "chat", url: "http://model.invalid/v1" };
  const pass = await startPass("chat", () => "", { api });
  expect((await pass.ask()).status).toBe(200);
  expect(proxy.seen.map(({ url }) => url)).toEqual(["http://model.invalid/v1/chat/completions"]);
});
