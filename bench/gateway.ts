// What the gateway adds to a reply's first byte, and the sandbox's peak memory while a pass prints 600 MB.

import { readFileSync } from "node:fs";
import { cpus, loadavg, totalmem } from "node:os";
import { gatewayStandIns } from "../core/contracts/spending/gateway.ts";
import { bridgeHost } from "../tests/agents/places.ts";
import { boxSpec, read, shellCommand, sourceRepository } from "../tests/support/boxes.ts";
import { sandboxProcess } from "../tests/support/sandbox.ts";
import { sse, startVendor } from "../tests/support/vendor.ts";

const [WARM_UP, PAIRS, PROMPT_BYTES, PRINTED_BYTES] = [50, 500, 100_000, 600_000_000];

/** Runs in the box. It asks the model directly and through the gateway by turns, and prints the times. */
const client = `
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
const { DIRECT, GATEWAY, TOKEN } = process.env;
const agent = new Agent({ keepAlive: true });
const messages = [{ role: "user", content: "word ".repeat(${PROMPT_BYTES / 5}) }];
const body = JSON.stringify({ model: "claude-sonnet-5-5", max_tokens: 1000, stream: true, messages });
const firstByte = (url) => new Promise((resolve, reject) => {
  const start = performance.now();
  request(url + "/v1/messages", { method: "POST", agent, headers: { "x-api-key": TOKEN } }, (reply) => {
    let ms;
    if (reply.statusCode !== 200) reject(new Error("Status " + reply.statusCode));
    reply.on("data", () => (ms ??= performance.now() - start)).on("end", () => resolve(ms));
  }).on("error", reject).end(body);
});
const pairs = [];
for (let n = 0; n < ${WARM_UP + PAIRS}; n++) {
  pairs.push([await sleep(10).then(() => firstByte(DIRECT)), await sleep(10).then(() => firstByte(GATEWAY))]);
}
console.log(JSON.stringify(pairs.slice(${WARM_UP})));
`;

const reply = sse(
  { type: "message_start", message: { usage: { input_tokens: 25_000, output_tokens: 1 } } },
  { type: "message_delta", usage: { output_tokens: 10 } },
);

const quantile = (values: number[], share: number): number =>
  Number(values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]?.toFixed(2));

async function measure(kind: "process" | "container") {
  const vendor = await startVendor(
    () => {
      vendor.seen.length = 0;
      return reply;
    },
    kind === "container" ? bridgeHost() : "127.0.0.1",
  );
  const sandbox = await sandboxProcess(kind);
  const { box } = sandbox;
  try {
    const source = sourceRepository(sandbox.folder, { "client.mjs": client });
    const spec = boxSpec(source, {
      gateway: true,
      network: { mode: "open", hosts: [new URL(vendor.url).host] },
    });
    const env = { DIRECT: vendor.url, GATEWAY: gatewayStandIns.url, TOKEN: gatewayStandIns.token };
    const asking = shellCommand("node client.mjs", { env, timeoutMs: 600_000 });
    await box.start(spec, asking, source);
    const api = { protocol: "anthropic", url: `${vendor.url}/v1` };
    await box.gateway.grant(spec.id, asking.key, {
      api,
      key: "dummy",
      prices: {},
      limitUsd: 1000,
      allowanceUsd: 1000,
    });
    let ran = null;
    const ended = read(box, spec, asking).then((seen) => (ran = seen));
    // The meter is read all the while, as the worker does.
    for (let seen = null; !ran; ) seen = (await box.gateway.read(spec.id, asking.key, seen)).version;
    const { stdout, stderr, ending } = await ended;
    if (ending.code !== 0) throw new Error(`The client failed: ${JSON.stringify(ending)}\n${stderr}`);
    const pairs: [number, number][] = JSON.parse(stdout);

    const flood = shellCommand(`yes "$(printf %0999d 0)" | head -c ${PRINTED_BYTES}`, { timeoutMs: 600_000 });
    await box.start(spec, flood, source);
    let bytes = 0;
    for await (const output of box.follow(spec.id, flood.key, new AbortController().signal))
      if (output.stream === "stdout") bytes += output.data.length;
    if (bytes !== PRINTED_BYTES) throw new Error(`Only ${bytes} bytes arrived.`);
    const peakKb = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${sandbox.pid()}/status`, "utf8"))?.[1];

    const added = pairs.map(([direct, through]) => through - direct);
    return {
      "direct, ms": quantile(
        pairs.map(([direct]) => direct),
        0.5,
      ),
      "added, median ms": quantile(added, 0.5),
      "added, p95 ms": quantile(added, 0.95),
      "sandbox's peak, MB": Math.round((Number(peakKb) * 1024) / 1e6),
    };
  } finally {
    await sandbox.dispose();
    vendor.stop();
  }
}

const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
console.log(
  `${cpus().length} × ${cpus()[0]?.model}, ${memory}, Node ${process.version}, load ${loadavg()[0]}`,
);
const results = { "process box": await measure("process") };
if (process.env.BASE_IMAGE) results["container, through the relay"] = await measure("container");
else console.log("SKIPPED the container: run this under scripts/with-docker, or set BASE_IMAGE.");
console.table(results);
