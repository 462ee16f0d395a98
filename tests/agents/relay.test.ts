import { execFileSync } from "node:child_process";
import { setMaxListeners } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { Readable } from "node:stream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Boxes } from "../../sandbox/boxes.ts";
import { Images } from "../../sandbox/container/images/images.ts";
import { containerKind } from "../../sandbox/container/kind.ts";
import { hostForSandbox } from "../../sandbox/container/network/host-address.ts";
import { CommitCache } from "../../sandbox/git/cache.ts";
import { Room } from "../../sandbox/room.ts";
import { Toolbox } from "../../sandbox/toolbox/toolbox.ts";
import { docker, holdings, removeHoldings } from "../sandbox/docker.ts";
import { boxSpec, scratchFolder, shellCommand, sourceRepository } from "../support/boxes.ts";
import { component, describeWith } from "../support/components.ts";
import { eventually } from "../support/waiting.ts";
import { bridgeHost, toolboxDir } from "./places.ts";

describeWith(["docker"], "the relay", () => {
  const stateDir = scratchFolder();
  const source = sourceRepository(stateDir, { "a.txt": "" });
  const closed = { mode: "none", hosts: [] };
  let sandbox = null;

  /** The container kind by itself, with a gateway that says who it is and sends back what it got. */
  async function open(name) {
    const closing = new AbortController();
    setMaxListeners(0, closing.signal);
    const cache = new CommitCache(join(stateDir, "commits"));
    const boxesFolder = join(stateDir, "container");
    const gateway = createServer((request, response) => {
      response.write(`${name} to ${request.socket.boxId}\n`);
      request.pipe(response);
    });
    const kind = containerKind({
      ...{ stateDir, boxesFolder, cache, closing: closing.signal },
      toolbox: new Toolbox(join(stateDir, "toolbox"), toolboxDir, resolve(".")),
      images: new Images(component("docker"), resolve(".")),
      onGateway: (boxId, connection) => gateway.emit("connection", Object.assign(connection, { boxId })),
    });
    const boxes = new Boxes(kind, boxesFolder, cache, new Room(null), closing.signal);
    await boxes.recover();
    await cache.receive(source.project, [source.base], Readable.from(await source.bundle([source.base], [])));
    sandbox = { boxes, url: kind.gatewayUrl(), close: () => closing.abort() };
  }

  const output = (spec, { key }) =>
    readFileSync(join(sandbox.boxes.command(spec.id, key).folder, "stdout"), "utf8");

  async function finish(spec, command) {
    expect(await sandbox.boxes.command(spec.id, command.key).ended).toEqual({ end: "exited", code: 0 });
    return output(spec, command);
  }

  async function run(spec, script) {
    const command = shellCommand(script);
    await sandbox.boxes.start(spec, command);
    return finish(spec, command);
  }

  const ask = () => `node -e 'fetch("${sandbox.url}").then((r) => r.text()).then(console.log)'`;

  beforeAll(() => open("first"));
  afterAll(() => {
    sandbox.close();
    removeHoldings(stateDir);
    rmSync(stateDir, { recursive: true, force: true });
  });

  test("many connections at once carry megabytes both ways, from a box with no network", async () => {
    const spec = boxSpec(source, { gateway: true, network: closed });
    const script = `Promise.all(Array.from({ length: 20 }, async () => {
      const body = require("crypto").randomBytes(500_000).toString("hex");
      const text = await (await fetch("${sandbox.url}", { method: "POST", body })).text();
      return text.replace(body, "intact");
    })).then((all) => console.log([...new Set(all)].join()))`;
    expect(await run(spec, `node -e '${script}'`)).toBe(`first to ${spec.id}\nintact\n`);
  });

  test("a connection made while no sandbox runs is held for the next one", async () => {
    const spec = boxSpec(source, { gateway: true });
    const command = shellCommand(`${ask()}; until [ -e /tmp/go ]; do sleep 0.05; done; ${ask()}`);
    await sandbox.boxes.start(spec, command);
    await eventually(() => output(spec, command) !== "");
    sandbox.close();
    const inBox = (script) => docker("exec", holdings(stateDir).containerOf(spec), "sh", "-c", script);
    inBox("touch /tmp/go");
    // 7073 is the gateway's port, and 01 an established connection.
    await eventually(() => inBox("grep ':7073 01' /proc/net/tcp"));
    await open("second");
    expect(await finish(spec, command)).toBe(`first to ${spec.id}\n\nsecond to ${spec.id}\n\n`);

    docker("kill", holdings(stateDir).containerOf(spec));
    expect(await run(spec, ask())).toContain(`second to ${spec.id}`);
  });

  test("an image without Node gets a relay too", async () => {
    const image = "local/without-node:test";
    const input = `FROM ${component("docker")}\nRUN rm /usr/bin/node\n`;
    execFileSync("docker", ["build", "--tag", image, "-"], { input, stdio: "pipe" });
    const spec = boxSpec(source, { image, gateway: true, network: closed });
    const request = `exec 3<>/dev/tcp/127.0.0.1/${new URL(sandbox.url).port}; printf "GET / HTTP/1.0\\r\\n\\r\\n" >&3; cat <&3`;
    expect(await run(spec, `bash -c '${request}'`)).toContain(`to ${spec.id}`);
  });

  test("a box that needs no relay gets none, and removing the boxes leaves nothing", async () => {
    const spec = boxSpec(source, { network: { mode: "open", hosts: [] } });
    await run(spec, "true");
    const { containers, containerOf } = holdings(stateDir);
    expect(containers().filter((name) => name.includes(spec.id))).toEqual([containerOf(spec)]);
    await Promise.all(sandbox.boxes.list().map((id) => sandbox.boxes.remove(id)));
    expect(containers()).toEqual([]);
  });

  test("the sandbox finds the host that boxes know as host.docker.internal", async () => {
    expect(await hostForSandbox("host.docker.internal")).toBe(bridgeHost());
    expect(await hostForSandbox("models.example.test")).toBe("models.example.test");
  });
});
