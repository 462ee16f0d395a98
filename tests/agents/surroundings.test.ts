import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { docker, holdings } from "../sandbox/docker.ts";
import { boxSpec, read, shellCommand, sourceRepository } from "../support/boxes.ts";
import { component, describeWith } from "../support/components.ts";
import { sandboxProcess } from "../support/sandbox.ts";

const marker = "marker-of-a-setup-secret";
const count = async (script, ...args) =>
  Number(
    await text(spawn("sh", ["-c", `{ ${script}; } | LC_ALL=C grep -acF ${marker}`, "sh", ...args]).stdout),
  );

describeWith(["docker"], "what real projects need", () => {
  let sandbox = null;
  beforeAll(async () => {
    sandbox = await sandboxProcess("container");
  });
  afterAll(() => sandbox.dispose());

  const held = () => holdings(sandbox.stateDir);
  const run = (source, changes, script, more) =>
    sandbox.run(boxSpec(source, changes), shellCommand(script, more), source);
  const given = (baseOnly) => ({ setupCredentials: { env: { TOKEN: marker }, baseOnly } });

  test("a credential of setup is in no agent's box, prepared image, log or file of the sandbox", async () => {
    const source = sourceRepository(sandbox.folder, { "package.json": "1" });
    const setup = [
      'echo "token=$TOKEN" | tee ~/.npmrc /tmp/copy .npmrc; printf "me:$TOKEN" | base64 >auth; printf "$TOKEN" | wc -c >>lengths',
    ];
    const commit = source.commit({ "package.json": "2" });
    const agent = boxSpec(source, { setup, commit, tolerateSetupFailure: true });
    const everything = "env; cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ; cat lengths /tmp/copy auth >&2";
    const seen = await sandbox.run(
      agent,
      shellCommand(`{ ${everything}; } 2>/tmp/said`, given(true)),
      source,
    );
    expect(seen.stdout).toContain("PATH=");
    expect(seen.setup).toContain(`token=${"*".repeat(marker.length)}\n`);
    expect(JSON.stringify(seen)).not.toContain(marker);
    // The base's setup had it, and the one in the agent's box did not.
    expect((await sandbox.run(agent, shellCommand("cat lengths"), source)).stdout).toBe("24\n0\n");
    expect(await count('docker export "$1"; docker inspect "$1"', held().containerOf(agent))).toBe(0);
    const [image] = held().images("--filter", `label=beeverforge.project=${source.project}`);
    expect(await count('docker save "$1"', image)).toBe(0);
    const inImage = docker(
      "run",
      "--rm",
      "--network=none",
      "--entrypoint=cat",
      image,
      "/tmp/copy",
      "/beeverforge/workspace/auth",
    );
    expect(inImage).toMatch(/^token=removed\nbWU6removed$/);

    const env = { GATE_TOKEN: `${marker}-2` };
    const script = 'cat lengths ~/.npmrc; printf %.17s "$TOKEN$GATE_TOKEN"; sleep 0.3; printf %s -secret-2';
    const gate = await run(source, { setup, commit }, script, {
      ...given(false),
      env,
      masked: ["GATE_TOKEN"],
    });
    expect(gate.stdout).toBe(`24\n24\ntoken=removed\n${"*".repeat(26)}`);
    expect(await count('grep -rah "" "$1"', sandbox.stateDir)).toBe(0);
    expect(await count("echo $1", marker)).toBe(1);
  });

  test("a gate's credential stays off the sandbox's disk, also when it is printed during a restart", async () => {
    const source = sourceRepository(sandbox.folder, { "a.txt": "" });
    const spec = boxSpec(source);
    const script = "echo ready; until [ -e /tmp/go ]; do sleep 0.05; done; printenv TOKEN";
    const command = shellCommand(script, { env: { TOKEN: marker }, masked: ["TOKEN"] });
    await sandbox.box.start(spec, command, source);
    await read(sandbox.box, spec, command, ({ stdout }) => stdout !== "");
    await sandbox.stop("SIGKILL");
    docker("exec", held().containerOf(spec), "touch", "/tmp/go");
    await sandbox.start();
    expect((await read(sandbox.box, spec, command)).stdout).toBe(`ready\n${"*".repeat(marker.length)}\n`);
  });

  test("a credential that setup leaves in a binary file is refused, and no image is kept", async () => {
    const source = sourceRepository(sandbox.folder, { "a.txt": "" });
    const { ending } = await run(source, { setup: ['printf "\\0$TOKEN" >~/cache.db'] }, "true", given(true));
    expect(ending).toMatchObject({ end: "box_failed", message: expect.stringContaining("home/cache.db") });
    expect(held().images("--filter", `label=beeverforge.project=${source.project}`)).toEqual([]);
  });

  test("the image is built from the base's Dockerfile, and again only when what it copies changes", async () => {
    const dockerfile = "ci/Dockerfile";
    const source = sourceRepository(sandbox.folder, {
      ".gitattributes": "ci export-ignore\n",
      [dockerfile]: `FROM ${component("docker")}\nCOPY tool /tool\nRUN cat /proc/sys/kernel/random/uuid >/id\n`,
      tool: "one\n",
    });
    const at = (base, commit = base) => run(source, { dockerfile, base, commit }, "cat /tool /id");
    const first = await at(source.base);
    expect(first.stdout).toMatch(/^one\n\w{8}-/);
    const unrelated = source.commit({ "code.txt": "" });
    const changed = source.commit({ tool: "two\n" });
    expect((await at(unrelated, changed)).stdout).toBe(first.stdout);
    expect((await at(changed)).stdout).toMatch(/^two\n/);

    const broken = await at(source.commit({ [dockerfile]: `FROM ${component("docker")}\nRUN exit 7\n` }));
    expect(broken.ending.message).toMatch(/could not be built from ci\/Dockerfile.*7/);
    const missing = await run(source, { dockerfile: "Absent" }, "true");
    expect(missing.ending.message).toContain("There is no Absent");
  });

  test("a process that the memory limit kills is named, and one that something else kills is not", async () => {
    const source = sourceRepository(sandbox.folder, { "a.txt": "" });
    const spec = boxSpec(source, { limits: { cpus: 1, memoryMb: 128, processes: 256 } });
    const ending = async (script) => (await sandbox.run(spec, shellCommand(script), source)).ending;
    const hog = "node -e 'for (const all = []; ; ) all.push(Buffer.alloc(1e7, 1))'";
    expect(await ending(`${hog} || exit 1`)).toEqual({ end: "exited", code: 1, outOfMemory: true });
    expect(await ending(`${hog} || true`)).toEqual({ end: "exited", code: 0, outOfMemory: true });
    expect(await ending("kill -9 $$")).toEqual({ end: "exited", code: 137 });
    const starved = await sandbox.run(
      boxSpec(source, { limits: spec.limits, setup: [hog] }),
      shellCommand("true"),
      source,
    );
    expect(starved.ending).toMatchObject({
      end: "box_failed",
      message: expect.stringContaining("out of memory"),
    });
  });

  test("a service that exits is named with its last words, and a crash leaves no service behind", async () => {
    const source = sourceRepository(sandbox.folder, { "a.txt": "" });
    const service = (script) => ({
      db: { image: component("docker"), port: 5432, args: ["sh", "-c", script] },
    });
    const { ending } = await run(source, { services: service("echo no password given; exit 3") }, "true");
    expect(ending.message).toBe("The service db exited with status 3.\nno password given");

    const [spec, command] = [boxSpec(source, { services: service("sleep 600") }), shellCommand("true")];
    await sandbox.box.start(spec, command, source);
    await expect
      .poll(() => held().containers().join(), { timeout: 60_000 })
      .toContain(`${spec.id}.service.db`);
    await sandbox.stop("SIGKILL");
    await sandbox.start();
    expect((await read(sandbox.box, spec, command)).ending).toEqual({ end: "not_started" });
    await Promise.all((await sandbox.box.list()).map((id) => sandbox.box.remove(id)));
    expect(held().containers()).toEqual([]);
  });
});
