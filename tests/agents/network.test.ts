import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { afterAll, beforeAll, expect, test } from "vitest";
import { docker, holdings } from "../sandbox/docker.ts";
import { boxSpec, read, shellCommand, sourceRepository } from "../support/boxes.ts";
import { describeWith } from "../support/components.ts";
import { sandboxProcess } from "../support/sandbox.ts";
import { getScript, startOutside } from "./outside.ts";
import { bridgeHost } from "./places.ts";

/** Prints which of the targets answer a request directly, and which through the proxy's port. */
const probeScript = `
const http = require("http");
const [dns, ...targets] = process.argv.slice(2);
const answers = (options) => new Promise((resolve) =>
  http.get({ path: "/healthz", ...options }, (it) => resolve(it.resume().statusCode === 200)).on("error", () => resolve(false)));
const direct = (target) => answers({ host: target.replace(/^.(::.*).:.*|:.*/, "$1"), port: target.split(":").pop() });
const tunnelled = (path) => new Promise((resolve) =>
  http.request({ host: "127.0.0.1", port: 28788, method: "CONNECT", path })
    .on("connect", (it, socket) => resolve(it.statusCode === 200 ? answers({ createConnection: () => socket }) : !socket.destroy()))
    .on("error", () => resolve(false)).end());
const those = async (test) => (await Promise.all(targets.map(async (it) => (await test(it)) ? [it] : []))).flat();
const resolver = new (require("dns").promises.Resolver)({ timeout: 5000, tries: 1 });
resolver.setServers([dns]);
Promise.all([those(direct), those(tunnelled), resolver.resolve4("name.example.test").catch((it) => it.code === "ENODATA")])
  .then(([direct, proxied, dns]) => console.log(JSON.stringify({ direct, proxied, dns })));
`;

describeWith(["docker", "namespace"], "network modes", () => {
  let [sandbox, outside, source, host, inside, targets] = [];
  const listening = createServer((_, response) => response.end("from the host"));

  // It is also the company's proxy of the sandbox, and leads to the outside whatever it is asked for.
  const asked = [];
  listening.on("connect", ({ url, headers }, socket) => {
    asked.push(`${url} ${headers["proxy-authorization"]}`);
    socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(connect(80, outside.api).on("error", () => {})).pipe(socket);
  });

  beforeAll(async () => {
    outside = await startOutside(77);
    await once(listening.listen(0, "0.0.0.0"), "listening");
    host = listening.address().port;
    const proxy = `http://me:pass@127.0.0.1:${host}`;
    const env = {
      http_proxy: "",
      HTTP_PROXY: "",
      all_proxy: "",
      ALL_PROXY: "",
      https_proxy: proxy,
      no_proxy: "198.18.77.2",
    };
    sandbox = await sandboxProcess("container", { host: "0.0.0.0", env });
    source = sourceRepository(sandbox.folder, { "probe.cjs": probeScript, "get.cjs": getScript });

    const neighbour = boxSpec(source);
    const serve = `node -e 'http.createServer((_, it) => it.end()).listen(8080, () => console.log("up"))'`;
    const command = shellCommand(serve, { timeoutMs: 600_000 });
    await sandbox.box.start(neighbour, command, source);
    await read(sandbox.box, neighbour, command, ({ stdout }) => stdout !== "");
    const name = holdings(sandbox.stateDir).containerOf(neighbour);
    inside = [
      `${bridgeHost()}:${host}`,
      `host.docker.internal:${host}`,
      `198.18.77.1:${host}`,
      `${bridgeHost()}:${new URL(sandbox.url).port}`,
      `${docker("inspect", "--format", "{{.NetworkSettings.Networks.bridge.IPAddress}}", name)}:8080`,
    ];
    targets = [...inside, `${outside.registry}:80`, `${outside.stranger}:80`];
  });
  afterAll(async () => {
    listening.close();
    outside.stop();
    await sandbox.dispose();
  });

  async function run(changes, script) {
    const spec = boxSpec(source, changes);
    const result = await sandbox.run(spec, shellCommand(script), source);
    return { ...result, spec, traffic: await sandbox.box.traffic(spec.id) };
  }

  async function probe(network, more = []) {
    const result = await run(
      { network },
      `node probe.cjs ${outside.registry} ${[...targets, ...more].join(" ")}`,
    );
    return { ...result, found: JSON.parse(result.stdout) };
  }

  test("an open box reaches the outside and a DNS server, but not the host, the sandbox or another box", async () => {
    expect((await probe({ mode: "open", hosts: [] })).found).toEqual({
      direct: targets.slice(inside.length),
      proxied: [],
      dns: true,
    });
  });

  test("a box with no network reaches none of them", async () => {
    const { found } = await probe({ mode: "none", hosts: targets });
    expect(found).toEqual({ direct: [], proxied: [], dns: false });
  });

  test("a restricted box reaches its hosts, but no local address even if it is listed, also after a restart", async () => {
    // These are names for the sandbox's own loopback, where the test's server listens too.
    const local = [`localhost:${host}`, `127.0.0.1:${host}`, `2130706433:${host}`, `[::ffff:7f00:1]:${host}`];
    const otherPort = `${outside.registry}:53`;
    const hosts = [...inside, ...local, outside.registry];
    const { found, traffic, spec } = await probe({ mode: "restricted", hosts }, [...local, otherPort]);
    expect(found).toEqual({ direct: [], proxied: [`${outside.registry}:80`], dns: false });
    expect(traffic.reached).toEqual([outside.registry]);
    expect(traffic.blocked).toEqual(expect.arrayContaining([outside.stranger, otherPort, ...local]));

    await sandbox.stop("SIGKILL");
    await sandbox.start();
    const script = `node get.cjs ${outside.registry} /large | wc -c; node get.cjs ${outside.api}`;
    const { stdout } = await sandbox.run(spec, shellCommand(script), source);
    expect(stdout).toMatch(/^20000000\n.* is not among the project's hosts/);
    expect((await sandbox.box.traffic(spec.id)).blocked).toEqual([...traffic.blocked, outside.api]);
  });

  test("an allowed host is reached through the proxy that the sandbox has to use", async () => {
    const host = `${outside.api}:8443`;
    const { stdout } = await run({ network: { mode: "restricted", hosts: [host] } }, `node get.cjs ${host}`);
    expect([stdout, asked]).toEqual(["from outside", [`${host} Basic ${btoa("me:pass")}`]]);
  });

  test("what setup reached is learned, also from a base that was cached, and is enough when restricted", async () => {
    const setup = [`node get.cjs ${outside.registry} /package >installed`];
    const gate = `cat installed; node get.cjs ${outside.api}`;
    const downloads = () => outside.heard().filter((it) => it.endsWith("/package")).length;
    await run({ setup }, "true");
    for (const _ of ["built again", "cached"]) {
      const { traffic } = await run({ setup, network: { mode: "open", hosts: [], learn: true } }, gate);
      expect([traffic, downloads()]).toEqual([{ reached: [outside.registry, outside.api], blocked: [] }, 2]);
    }
    const network = { mode: "restricted", hosts: [outside.registry, outside.api] };
    const restricted = await run({ setup: [...setup, "true"], network }, gate);
    expect([restricted.stdout, downloads()]).toEqual(["from outsidefrom outside", 3]);
  });

  test("what fails only under a proxy still passes while hosts are learned", async () => {
    const picky = 'test -z "$HTTP_PROXY"';
    const result = await run({ setup: [picky], network: { mode: "open", hosts: [], learn: true } }, picky);
    expect(result.ending).toEqual({ end: "exited", code: 0 });
    expect(result.stderr).toContain("runs again without that proxy");
  });

  test("with no network, setup on the base reaches the project's hosts and no others", async () => {
    const setup = [`node get.cjs ${outside.registry}`, `node get.cjs ${outside.stranger}`];
    const { ending, traffic } = await run(
      { setup, network: { mode: "none", hosts: [outside.registry] } },
      "true",
    );
    expect(ending).toEqual({ end: "setup_failed", on: "base", command: setup[1] });
    expect(traffic).toEqual({ reached: [outside.registry], blocked: [outside.stranger] });
  });

  test("removing the boxes leaves no container", async () => {
    await Promise.all((await sandbox.box.list()).map((id) => sandbox.box.remove(id)));
    expect(holdings(sandbox.stateDir).containers()).toEqual([]);
  });
});
