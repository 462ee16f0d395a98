import { rmSync } from "node:fs";
import { request } from "node:http";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openTunnel } from "../../adapters/box/tunnel.ts";
import { server } from "../previews/shop.ts";
import { boxSpec, read, scratchFolder, shellCommand, sourceRepository } from "../support/boxes.ts";
import { sandboxProcess } from "../support/sandbox.ts";

const never = new AbortController().signal;

/** A sandbox for the suite that this is called in, and a way to start web servers in its boxes. */
export function serverSuite(kind, settings) {
  const folder = scratchFolder();
  const suite = {
    async serve(files, { script = "node server.cjs", answerMs = 120_000, ...changes } = {}) {
      const { box } = suite.sandbox;
      const source = sourceRepository(folder, files);
      const spec = boxSpec(source, { inbound: true, disposable: true, ...changes });
      const command = shellCommand(script, { timeoutMs: 600_000, serves: { port: null, answerMs } });
      await box.start(spec, command, source);
      const at = [spec.id, command.key];
      return {
        spec,
        at,
        port: await box.servers.answering(...at, never),
        output: () => read(box, spec, command),
        async ask(path, body) {
          const socket = await openTunnel(await box.servers.tunnel(...at));
          return new Promise((resolve, reject) =>
            request({ path, method: body ? "POST" : "GET", createConnection: () => socket })
              .on("error", reject)
              .on("response", (reply) => reply.toArray().then((all) => resolve(Buffer.concat(all)), reject))
              .end(body),
          );
        },
      };
    },
  };
  beforeAll(async () => {
    suite.sandbox = await sandboxProcess(kind, settings);
  });
  afterAll(async () => {
    await suite.sandbox.dispose();
    rmSync(folder, { recursive: true, force: true });
  });
  return suite;
}

export function serverBehaviours(suite, modes) {
  const shop = { "server.cjs": server, "index.html": "<h1>Hello</h1>" };

  test.each(modes)("a server is reached in the network mode %s, also after a restart", async (mode) => {
    const served = await suite.serve(shop, { network: { mode, hosts: [] } });
    const large = Buffer.alloc(5_000_000, "ab");
    const replies = await Promise.all([served.ask("/"), served.ask("/echo", large), served.ask("/")]);
    expect([String(replies[0]), replies[1].equals(large)]).toEqual(["<h1>Hello</h1>", true]);

    await suite.sandbox.stop("SIGKILL");
    await suite.sandbox.start();
    expect(await suite.sandbox.box.servers.answering(...served.at, never)).toBe(served.port);
    expect(String(await served.ask("/"))).toBe("<h1>Hello</h1>");
    await suite.sandbox.box.remove(served.spec.id);
  });

  test("a server that never answers, or floods its log, is ended", async () => {
    const mute = await suite.serve(shop, { script: "sleep 600", answerMs: 1000 });
    expect([mute.port, (await mute.output()).ending.message]).toEqual([
      null,
      expect.stringContaining("did not answer"),
    ]);
    const { ending, stdout } = await (await suite.serve(shop, { script: "yes flood" })).output();
    expect([ending.message, stdout.length]).toEqual([expect.stringContaining("printed over"), 10 * 2 ** 20]);
  });
}
