import { spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { boxSpec, collected, read, shellCommand } from "../support/boxes.ts";
import { sandboxProcess } from "../support/sandbox.ts";
import { sandboxConformance } from "./conformance.ts";

const suite = sandboxConformance("process");
const folderOf = (spec) => join(suite.sandbox.stateDir, "process", spec.id);

test("a box's environment is built from nothing", async () => {
  const { stdout } = await suite.run(suite.shared, "env");
  const env = Object.fromEntries(stdout.split("\n").map((line) => line.split("=")));
  const names = Object.keys(env).filter((name) => !/^(|_|PWD|OLDPWD|SHLVL)$/.test(name));
  expect(names.sort()).toEqual([
    "CI",
    "HOME",
    "LANG",
    "LOGNAME",
    "PATH",
    "RUSTUP_HOME",
    "SHELL",
    "TMPDIR",
    "USER",
  ]);
  expect(env.RUSTUP_HOME).toBe(tmpdir());
  expect(env.PATH.startsWith(folderOf(suite.shared))).toBe(true);
  expect(env.HOME).toBe(join(env.PWD, "../home"));
});

test("no dot-folder lies above a workspace, even if the state is in one, and its folders go with the box", async () => {
  const stateDir = join(suite.sandbox.folder, ".beeverforge", "my state");
  const own = await sandboxProcess("process", { stateDir });
  onTestFinished(own.dispose);
  const seen = [];
  for (const _ of ["a pass", "its resumption"]) {
    const spec = boxSpec(suite.source, { place: "card-1" });
    const script = 'echo new >a.txt; pwd -P; echo "$HOME"; echo "$TMPDIR"';
    const folders = (await own.run(spec, shellCommand(script), suite.source)).stdout.trim().split("\n");
    expect(folders.filter((folder) => existsSync(folder) && !/[. ]/.test(folder))).toHaveLength(3);
    expect(suite.source.receive(await collected(own.box, spec.id)).changes).toEqual(["M a.txt"]);
    await own.box.remove(spec.id);
    expect(folders.filter(existsSync)).toEqual([]);
    seen.push(folders);
  }
  expect(seen[1]).toEqual(seen[0]);
});

test("a removed box leaves no folder, not even a read-only one", async () => {
  const spec = boxSpec(suite.source);
  await suite.run(spec, "mkdir -p cache/module; chmod -R a-w cache");
  await suite.box.remove(spec.id);
  expect(existsSync(folderOf(spec))).toBe(false);
});

test("after a reboot the command is lost, and a stranger with its process id is left alone", async () => {
  const spec = boxSpec(suite.source);
  const command = shellCommand("echo ready; sleep 600");
  await suite.box.start(spec, command, suite.source);
  await read(suite.box, spec, command, ({ stdout }) => stdout !== "");
  await suite.sandbox.stop("SIGKILL");

  const stranger = spawn("cat", { detached: true });
  onTestFinished(() => void stranger.kill());
  const file = join(folderOf(spec), "commands", command.key, "launch.json");
  const launch = JSON.parse(readFileSync(file, "utf8"));
  process.kill(-launch.handle, "SIGKILL");
  writeFileSync(file, JSON.stringify({ ...launch, handle: String(stranger.pid) }));
  await suite.sandbox.start();

  expect((await read(suite.box, spec, command)).ending).toEqual({ end: "lost" });
  await suite.box.remove(spec.id);
  stranger.stdin.end("alive");
  expect((await stranger.stdout.toArray()).join("")).toBe("alive");
});

test("a deleted workspace is not found", async () => {
  const spec = boxSpec(suite.source);
  await suite.run(spec, 'rm -rf "$PWD"');
  await expect(suite.box.collect(spec.id)).rejects.toMatchObject({ code: "not_found" });
});
