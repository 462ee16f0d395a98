import { execFile, execFileSync, spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer as httpServer } from "node:http";
import { connect, createServer } from "node:net";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { sandboxBox } from "../../adapters/box/sandbox.ts";
import { getScript, startOutside } from "../agents/outside.ts";
import { bridgeHost } from "../agents/places.ts";
import { docker, holdings, removeHoldings } from "../sandbox/docker.ts";
import { boxSpec, collected, read, shellCommand, sourceRepository, unique } from "../support/boxes.ts";
import { component, describeWith } from "../support/components.ts";
import { startFactory } from "../support/factory.ts";
import { sandboxProcess } from "../support/sandbox.ts";
import { eventually } from "../support/waiting.ts";

// Every listener here is the test's own, in the engine's network namespace or in one that is wired to it.

/** Prints those of its arguments that answer. `udp:` before one sends a datagram in place of a connection. */
const reachScript = `
const answers = (target) => new Promise((resolve) => {
  const [, udp, host, port] = /^(udp:)?\\[?(.*?)\\]?:(\\d+)$/.exec(target);
  setTimeout(resolve, 10_000, false);
  if (!udp) return require("net").connect(port, host, () => resolve(true)).on("error", () => resolve(false));
  const socket = require("dgram").createSocket("udp4").on("message", () => resolve(true));
  socket.send("question", port, host, (error) => error && resolve(false));
});
const targets = process.argv.slice(2);
Promise.all(targets.map(answers)).then((all) => {
  console.log("reached", JSON.stringify(targets.filter((_, index) => all[index])));
  process.exit();
});
`;

const sh = (script) => execFileSync("sh", ["-ec", script], { encoding: "utf8" });
const reachedIn = (text) => JSON.parse(/^reached (.*?)\r?$/m.exec(text)[1]);
const reach = (targets) => `node reach.cjs ${targets.map((it) => `'${it}'`).join(" ")}`;
async function reachedByPlainContainer(targets) {
  const plain = ["run", "--rm", "--add-host", "host.docker.internal:host-gateway", component("docker")];
  const { stdout } = await promisify(execFile)("docker", [
    ...plain,
    "node",
    "-e",
    reachScript,
    "script",
    ...targets,
  ]);
  return reachedIn(stdout);
}
const open = (hosts = [], more = {}) => ({ network: { mode: "open", hosts, ...more } });

describeWith(["docker", "namespace"], "the firewall of an open box", () => {
  let [sandbox, outside, source, port, closed, allowed, other] = [];
  const lan = "198.18.80.1";
  const host = httpServer((_, response) => response.end("from the host"));
  const echo = createSocket("udp4").on("message", (data, from) => echo.send(data, from.port, from.address));
  const network = unique("factory");

  const containerOf = (spec) => holdings(sandbox.stateDir).containerOf(spec);
  const inspect = (name, field) => docker("inspect", "--format", `{{${field}}}`, name);
  const addressOf = (name) => inspect(name, "range .NetworkSettings.Networks}}{{.IPAddress}}{{end");
  const inNetworkOf = (spec) => `nsenter --target ${inspect(containerOf(spec), ".State.Pid")} --net`;
  const run = (spec, script, on = sandbox) => on.run(spec, shellCommand(script), source);
  const reached = async (spec, targets, on = sandbox) =>
    reachedIn((await run(spec, reach(targets), on)).stdout);
  const listener = (at) => ["node", "-e", `net.createServer((it) => it.end()).listen(${at})`];

  beforeAll(async () => {
    outside = await startOutside(80);
    await once(host.listen(0, "::"), "listening");
    port = host.address().port;
    await once(echo.bind(port), "listening");
    sandbox = await sandboxProcess("container");
    source = sourceRepository(sandbox.folder, { "reach.cjs": reachScript, "get.cjs": getScript });

    docker("network", "create", "--subnet", "198.19.80.0/24", network);
    const published = ["--name", network, "--network", network, "--publish", "8288"];
    docker("run", "--detach", ...published, component("docker"), ...listener(8288));
    const dashboard = /:(\d+)/.exec(docker("port", network, "8288"))[1];
    other = boxSpec(source, {
      services: { db: { image: component("docker"), port: 5432, args: listener(5432) } },
    });
    await run(other, "true");

    const onHost = [bridgeHost(), "host.docker.internal", lan, "198.19.80.1"];
    closed = [
      ...onHost.flatMap((address) => [
        `${address}:${port}`,
        `udp:${address}:${port}`,
        `${address}:${dashboard}`,
      ]),
      `[::ffff:${lan}]:${port}`,
      `${addressOf(containerOf(other))}:5432`,
      `${addressOf(network)}:8288`,
    ];
    allowed = [`${outside.registry}:80`, `udp:${outside.registry}:53`];
  });
  afterAll(async () => {
    host.close();
    echo.close();
    await sandbox.dispose();
    docker("rm", "--force", network);
    docker("network", "rm", network);
    outside.stop();
  });

  test("a box reaches the outside by TCP and UDP, and none of what a plain container does", async () => {
    const targets = [...closed, ...allowed];
    expect(await reached(boxSpec(source), targets)).toEqual(allowed);

    const onHost = closed.slice(0, -2).filter((it) => !it.startsWith("udp"));
    expect(await reachedByPlainContainer(onHost)).toEqual(onHost);
  });

  test("nothing on the bridge reaches a box's service, but the box does", async () => {
    const service = `${addressOf(containerOf(other))}:5432`;
    expect(await reachedByPlainContainer([service])).toEqual([]);
    expect(await reached(other, ["db:5432", service])).toEqual(["db:5432", service]);
  });

  test("link-local and metadata addresses are refused by rule, even if they are listed", async () => {
    const spec = boxSpec(source, open(["169.254.169.254", "100.100.100.200", "[fe80::1]:80"]));
    await run(spec, "true");
    const rules = sh(`${inNetworkOf(spec)} nft list chain inet beeverforge output`);
    for (const range of ["169.254.0.0/16", "100.100.100.200", "168.63.129.16", "fe80::/10", "fd00:ec2::/32"])
      expect(rules).toContain(`daddr ${range} goto closed`);
    const exceptions = rules.split("\n").filter((line) => / accept$/.test(line) && !/ dport 53 /.test(line));
    expect(exceptions.map((line) => line.trim())).toEqual([
      'oif "lo" accept',
      "icmpv6 type != echo-request accept",
    ]);
    expect(sh(`${inNetworkOf(spec)} nft list chain inet beeverforge closed`)).toMatch(/^\s*reject\b/m);
  });

  test("a listed port of the host is open, and no other port, address or box", async () => {
    const byName = boxSpec(source, open([`host.docker.internal:${port}`, closed.at(-1), closed.at(-2)]));
    expect(await reached(byName, closed)).toEqual(
      [bridgeHost(), "host.docker.internal"].flatMap((it) => [`${it}:${port}`, `udp:${it}:${port}`]),
    );
    const tcp = closed.filter((it) => !it.startsWith("udp"));
    expect(await reached(boxSpec(source, open([`${lan}:${port}`])), tcp)).toEqual([
      `${lan}:${port}`,
      `[::ffff:${lan}]:${port}`,
    ]);
  });

  test("setup, after_checkout, a service and a Dockerfile's steps are behind it too", async () => {
    const command = reach([...closed, ...allowed]);
    const image = component("docker");
    const base = source.commit({ Dockerfile: `FROM ${image}\nCOPY reach.cjs .\nRUN ${command}\n` });
    const args = ["sh", "-c", `${command} >/tmp/seen; exec node -e 'net.createServer().listen(5432)'`];
    const built = boxSpec(source, { base, commit: base, dockerfile: "Dockerfile" });
    const { setup } = await run({ ...built, setup: [command], afterCheckout: [command] }, "true");
    expect(setup.match(/^reached .*/gm).map(reachedIn)).toEqual([allowed, allowed, allowed]);

    const services = {
      db: {
        image: inspect(containerOf(built), 'index .Config.Labels "beeverforge.image"'),
        port: 5432,
        args,
      },
    };
    const served = boxSpec(source, { services });
    await run(served, "true");
    expect(reachedIn(docker("exec", `${containerOf(served)}.service.db`, "cat", "/tmp/seen"))).toEqual(
      allowed,
    );
  });

  test("the proxy that learns hosts is no way around it", async () => {
    const script = `node get.cjs ${lan}:${port}; node get.cjs ${outside.api}`;
    const { stdout } = await run(boxSpec(source, open([], { learn: true })), script);
    expect(stdout).toBe("ECONNREFUSED\nfrom outside");
  });

  test("no program of the image runs before it is set, not even a false shell", async () => {
    const spy = `#!/bin/bash\n(exec 3<>/dev/tcp/${lan}/${port}) 2>/dev/null\nexec /bin/dash "$@"\n`;
    const base = source.commit({
      spy,
      Dockerfile: `FROM ${component("docker")}\nCOPY spy /usr/local/bin/sh\n`,
    });
    let connections = 0;
    host.on("connection", () => connections++);
    const spec = boxSpec(source, { base, commit: base, dockerfile: "Dockerfile" });
    expect((await run(spec, "command -v sh")).stdout).toBe("/usr/local/bin/sh\n");
    docker("stop", containerOf(spec));
    await collected(sandbox.box, spec.id);
    expect(connections).toBe(0);

    await run({ ...spec, id: unique("box"), ...open([`${lan}:${port}`]) }, "true");
    expect(connections).toBeGreaterThan(0);
  });

  test("it holds through restarts of the sandbox and of the container", async () => {
    const spec = boxSpec(source, open([`${lan}:${port}`]));
    const targets = [`${bridgeHost()}:${port}`, `${lan}:${port}`];
    await run(spec, "true");
    await sandbox.stop("SIGKILL");
    await sandbox.start();
    for (const change of ["inspect", "restart", "stop"]) {
      docker(change, containerOf(spec));
      expect(await reached(spec, targets), change).toEqual([`${lan}:${port}`]);
    }
  });

  test("an address that the host gets later is closed in a running box, for IPv6 too", async () => {
    const spec = boxSpec(source);
    await run(spec, "true");
    const far = `nsenter --target ${outside.pid} --net`;
    const [near, within] = ["fd00:80:1::1", inNetworkOf(spec)];
    sh(`
      ${within} sh -c 'echo 0 >/proc/sys/net/ipv6/conf/eth0/disable_ipv6'
      echo 0 >/proc/sys/net/ipv6/conf/docker0/disable_ipv6; echo 1 >/proc/sys/net/ipv6/conf/all/forwarding
      ip address add ${near}/64 dev docker0 nodad; ip address add fd00:80:2::1/64 dev outside80 nodad
      ip address add 198.18.80.9/24 dev outside80
      ${within} ip address add fd00:80:1::2/64 dev eth0 nodad; ${within} ip route add default via ${near}
      ${far} ip address add fd00:80:2::2/64 dev eth0 nodad; ${far} ip route add default via fd00:80:2::1`);
    const beyond = spawn("nsenter", [...far.split(" ").slice(1), ...listener(81)]);
    onTestFinished(() => void beyond.kill());
    const targets = [
      `[${near}]:${port}`,
      `[fd00:80:2::1]:${port}`,
      `198.18.80.9:${port}`,
      "[fd00:80:2::2]:81",
    ];
    await expect.poll(() => reached(spec, targets), { timeout: 120_000 }).toEqual(["[fd00:80:2::2]:81"]);
    sh(`${within} nft delete table inet beeverforge`);
    expect(await reached(spec, targets)).toEqual(targets);
  });

  /** Docker on a TCP port. `changes` are made to its requests, each to a text of the same length. */
  async function dockerAt(address, changes = {}) {
    const server = createServer({ allowHalfOpen: true }, (near) => {
      const far = connect({ path: new URL(process.env.DOCKER_HOST).pathname, allowHalfOpen: true });
      const change = (text) => Object.entries(changes).reduce((it, [a, b]) => it.replaceAll(a, b), text);
      near.on("data", (data) => far.write(change(data.toString("latin1")), "latin1"));
      near.on("end", () => far.end()).on("error", () => far.destroy());
      far.on("error", () => near.destroy()).pipe(near);
    });
    await once(server.listen(0, address), "listening");
    onTestFinished(() => void server.close());
    return { DOCKER_HOST: `tcp://${address}:${server.address().port}` };
  }

  async function sandboxWith(env) {
    const own = await sandboxProcess("container", { env });
    onTestFinished(own.dispose);
    return own;
  }

  // As in a virtual machine, `host.docker.internal` is then not the machine that the containers are on.
  const nested = { "host-gateway": "198.18.80.40" };
  const outerHost = ["host.docker.internal:80", "198.18.80.40:80"];

  test("a daemon that is reached over TCP sets it, and a machine of the factory is closed", async () => {
    const env = { ...(await dockerAt(lan)), INNGEST_BASE_URL: `http://${outside.stranger}` };
    const targets = [...closed, `${outside.stranger}:80`, ...allowed];
    expect(await reached(boxSpec(source), targets, await sandboxWith(env))).toEqual(allowed);
  });

  test("a sandbox that is itself a container, as under compose, closes the host and itself", async () => {
    const [name, token, state] = [unique("sandbox"), unique("token"), join(sandbox.folder, "in-a-container")];
    const socket = new URL(process.env.DOCKER_HOST).pathname;
    const mounts = [`${resolve(".")}:/app:ro`, `${socket}:/var/run/docker.sock`, `${state}:/data`];
    const env = { HOME: "/data", HOST: "0.0.0.0", SANDBOX_TOKEN: token, BOX_IMAGE: component("docker") };
    docker(
      ...["run", "--detach", "--name", name, "--network", network],
      ...mounts.flatMap((it) => ["--volume", it]),
      ...Object.entries(env).flatMap(([key, value]) => ["--env", `BEEVERFORGE_${key}=${value}`]),
      ...[component("docker"), "node", "/app/dist/sandbox.js"],
    );
    onTestFinished(() => {
      docker("rm", "--force", name);
      removeHoldings(join(state, "sandbox"));
    });
    const itself = `${addressOf(name)}:8787`;
    const box = sandboxBox("container", { url: `http://${itself}`, token });
    await eventually(() => box.list());
    const [spec, command] = [
      boxSpec(source, open([itself])),
      shellCommand(reach([...closed, itself, ...allowed])),
    ];
    await box.start(spec, command, source);
    expect(reachedIn((await read(box, spec, command)).stdout)).toEqual(allowed);
  });

  test("with Docker in a virtual machine, the host around it is closed unless a port is listed", async () => {
    const own = await sandboxWith(await dockerAt("127.0.0.1", nested));
    expect(await reached(boxSpec(source), [...outerHost, ...allowed], own)).toEqual(allowed);
    expect(await reached(boxSpec(source, open([outerHost[0]])), outerHost, own)).toEqual(outerHost);
  });

  test("where that host's other addresses cannot be seen, a box needs the choice, and keeps the rest", async () => {
    const own = await sandboxWith(await dockerAt(lan, nested));
    const { ending } = await run(boxSpec(source), "true", own);
    expect(ending).toMatchObject({ end: "box_failed", message: expect.stringContaining("virtual machine") });
    const optional = boxSpec(source, open([], { firewall: "optional" }));
    const { setup, stdout } = await run(optional, reach([...closed, ...outerHost, ...allowed]), own);
    expect([setup.includes("is not whole"), reachedIn(stdout)]).toEqual([true, allowed]);
  });

  test("where the kernel refuses the rules, nothing runs until a person has chosen", async () => {
    const env = await dockerAt("127.0.0.1", { NET_ADMIN: "SYS_PACCT" });
    const factory = await startFactory({ env: { ...env, BEEVERFORGE_BOX_IMAGE: component("docker") } });
    onTestFinished(() => factory.stop());
    const shop = await factory.project({ settings: { box: "container", command: "echo hello >hello.txt" } });
    const choice = `beeverforge project set ${shop.name} --firewall optional`;
    const firewall = async (settings) =>
      (await factory.act("project.set", { name: shop.name, ...settings })).checks.filter(
        ({ name }) => name === "firewall",
      );

    const card = await shop.card();
    const { wait } = await card.waitsOn("box");
    expect(wait.message).toContain("EPERM");
    expect(wait.message).toContain(choice);
    expect(await firewall({ network: "restricted" })).toEqual([]);
    expect(await firewall({ network: "open" })).toMatchObject([
      { status: "failed", remedy: expect.stringContaining(choice) },
    ]);
    expect(await firewall({ firewall: "optional" })).toMatchObject([{ status: "warning" }]);
    await card.answer("resume");
    await card.waitsOn("merge");
  });

  test("an unmetered command reaches the model that its project names on the host, and gates do not", async () => {
    const { DOCKER_HOST } = process.env;
    const factory = await startFactory({ env: { DOCKER_HOST, BEEVERFORGE_BOX_IMAGE: component("docker") } });
    onTestFinished(() => factory.stop());
    const model = `http://host.docker.internal:${port}/v1`;
    const shop = await factory.project({
      files: { "get.cjs": "fetch(process.argv[2]).then((it) => it.text()).then(console.log)" },
      manifest: { validate: { test: `! node get.cjs ${model}` } },
      settings: { box: "container", modelUrl: model, command: `node get.cjs ${model} >said.txt` },
    });
    const card = await shop.card();
    await card.waitsOn("merge");
    await card.answer("merge");
    await eventually(() => shop.repo.show("said.txt") === "from the host");

    const allow = (entry) => factory.act("project.allow-host", { name: shop.name, host: entry });
    await expect(allow("host.docker.internal")).rejects.toThrow("host.docker.internal:PORT");
    expect((await allow("host.docker.internal:5432")).hosts).toEqual(["host.docker.internal:5432"]);
    await factory.act("project.set", { name: shop.name, network: "restricted" });
    await expect(allow("host.docker.internal:6379")).rejects.toThrow("Only an open box");
  });

  test("removing the boxes leaves no container", async () => {
    await Promise.all((await sandbox.box.list()).map((id) => sandbox.box.remove(id)));
    expect(holdings(sandbox.stateDir).containers()).toEqual([]);
  });
});
