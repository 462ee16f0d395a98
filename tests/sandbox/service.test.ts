import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { sandboxBox } from "../../adapters/box/sandbox.ts";
import { limits } from "../../core/contracts/limits.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { hostPlatform } from "../../sandbox/toolbox/tools.ts";
import {
  boxSpec,
  collected,
  read,
  scratchFolder,
  shellCommand,
  sourceRepository,
  writeFiles,
} from "../support/boxes.ts";
import { sandboxProcess } from "../support/sandbox.ts";

const folder = scratchFolder();
const source = sourceRepository(folder, { "a.txt": "one\n" });
let sandbox = null;

beforeAll(async () => {
  sandbox = await sandboxProcess("process", { env: { DOCKER_HOST: `unix://${folder}/no-docker.sock` } });
});
afterAll(async () => {
  await sandbox.dispose();
  rmSync(folder, { recursive: true });
});

test("only the health check answers without the token", async () => {
  expect((await fetch(`${sandbox.url}/healthz`)).status).toBe(200);
  expect((await fetch(`${sandbox.url}/kinds/process/boxes`)).status).toBe(401);
  for (const token of ["", "wrong", `${sandbox.token}x`]) {
    const start = sandboxBox("process", { url: sandbox.url, token }).start(
      boxSpec(source),
      shellCommand("true"),
      source,
    );
    await expect(start).rejects.toMatchObject({ code: "unauthenticated" });
  }
  expect(await sandbox.box.list()).toEqual([]);
});

test("an id that is a path is refused", async () => {
  const start = sandbox.box.start(boxSpec(source, { id: "../outside" }), shellCommand("true"), source);
  await expect(start).rejects.toMatchObject({ code: "invalid" });
});

test("without Docker a container box fails with the remedy, and never runs as a process", async () => {
  const box = sandboxBox("container", sandbox);
  const remedy = expect.stringMatching(/Start Docker.*beeverforge project set PROJECT --box process/);
  expect(await box.check(null)).toMatchObject([{ status: "failed", remedy }]);
  const [spec, command] = [boxSpec(source), shellCommand("echo ran")];
  await box.start(spec, command, source);
  expect(await read(box, spec, command)).toMatchObject({ stdout: "", ending: { end: "box_failed", remedy } });
  await box.remove(spec.id);
  expect(await box.list()).toEqual([]);
});

test("a source's own refusal in mid-upload reaches the caller, and no box is made", async () => {
  const refusal = new Refusal("not_found", "The mirror is gone.", "Fetch it.");
  async function* broken() {
    yield Buffer.from("# v2 git bundle\n");
    throw refusal;
  }
  const spec = boxSpec(source, { project: "cut-off" });
  await expect(sandbox.box.start(spec, shellCommand("true"), { bundle: async () => broken() })).rejects.toBe(
    refusal,
  );
  expect(await sandbox.box.list()).not.toContain(spec.id);
});

test("an aborted follow throws its reason and leaves the command running", async () => {
  const [spec, command] = [boxSpec(source), shellCommand("echo ready; sleep 600")];
  await sandbox.box.start(spec, command, source);
  const abort = new AbortController();
  const follow = async () => {
    for await (const _ of sandbox.box.follow(spec.id, command.key, abort.signal))
      abort.abort(new Error("enough"));
  };
  await expect(follow()).rejects.toThrow("enough");
  await sandbox.box.kill(spec.id, command.key);
  expect((await read(sandbox.box, spec, command)).ending).toEqual({ end: "killed" });
});

test.concurrent("boxes of many commits, old and new, work after the cache is repacked", async () => {
  const growing = sourceRepository(folder, { count: "0" });
  for (const count of [...Array(33).keys()]) {
    const spec = boxSpec(growing, { commit: growing.commit({ count: String(count) }) });
    expect((await sandbox.run(spec, shellCommand("cat count"), growing)).stdout).toBe(String(count));
  }
  expect((await sandbox.run(boxSpec(growing), shellCommand("cat count"), growing)).stdout).toBe("0");
});

test.concurrent("of work over the limit, what is large is left out and named", async () => {
  const spec = boxSpec(source);
  const script = `head -c ${limits.workBytes + 1} /dev/urandom >large; echo x >small`;
  await sandbox.run(spec, shellCommand(script), source);
  const work = source.receive(await collected(sandbox.box, spec.id));
  expect(work.changes).toEqual(["A small"]);
  expect(source.git("log", "-1", "--format=%B", work.id)).toMatch(/"large".*100 MB/);
});

test("the toolbox has the pinned package that is installed beside the product", async () => {
  const command = shellCommand('readlink "$(command -v claude)"');
  const { stdout } = await sandbox.run(boxSpec(source, { tools: ["claude"] }), command, source);
  expect(stdout).toContain(`node_modules/@anthropic-ai/claude-code-${hostPlatform()}/claude`);
});

test("a tool that is not installed at the pinned version comes from npm's registry, once", async () => {
  const name = `@anthropic-ai/claude-code-${hostPlatform()}`;
  writeFiles(folder, {
    [`root/node_modules/${name}/package.json`]: JSON.stringify({ name, version: "1.0.0" }),
    [`root/node_modules/${name}/claude`]: "#!/bin/sh\necho another version\n",
    "package/package.json": JSON.stringify({ name, version: "2.1.358" }),
    "package/claude": "#!/bin/sh\necho downloaded\n",
  });
  execFileSync("tar", ["-czf", "tool.tgz", "package"], { cwd: folder });
  let published = false;
  const registry = createServer(({ url }, response) => {
    const versions = { "2.1.358": { name, version: "2.1.358", dist: { tarball: `${address}/tool.tgz` } } };
    if (!published) response.writeHead(404).end("{}");
    else if (url === "/tool.tgz") response.end(readFileSync(join(folder, "tool.tgz")));
    else response.end(JSON.stringify({ name, versions }));
  });
  await once(registry.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${registry.address().port}`;
  const npm = {
    registry: address,
    cache: join(folder, "npm"),
    noproxy: "127.0.0.1",
    update_notifier: "false",
  };
  const env = Object.fromEntries(Object.entries(npm).map(([key, value]) => [`npm_config_${key}`, value]));
  const other = await sandboxProcess("process", { env, packageRoot: join(folder, "root") });
  onTestFinished(async () => {
    registry.close();
    await other.dispose();
  });
  const run = () => other.run(boxSpec(source, { tools: ["claude"] }), shellCommand("claude"), source);

  const remedy = expect.stringContaining("BEEVERFORGE_TOOLBOX_DIR");
  expect((await run()).ending).toMatchObject({ end: "box_failed", remedy });
  published = true;
  expect((await run()).stdout).toBe("downloaded\n");
  published = false;
  expect(await run()).toMatchObject({ setup: "", stdout: "downloaded\n" });
});
