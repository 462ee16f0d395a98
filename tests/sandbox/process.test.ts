import { spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { boxSpec, read, shellCommand } from "../support/boxes.ts";
import { sandboxConformance } from "./conformance.ts";

const suite = sandboxConformance("process");
const folderOf = (spec) => join(suite.sandbox.stateDir, "process", spec.id);

test("a box's environment is built from nothing", async () => {
  const { stdout } = await suite.run(suite.shared, "env");
  const env = Object.fromEntries(stdout.split("\n").map((line) => line.split("=")));
  const names = Object.keys(env).filter(
    (name) => !/^(|_|PWD|OLDPWD|SHLVL|GIT_(AUTHOR|COMMITTER)_\w+)$/.test(name),
  );
  expect(names.sort()).toEqual(["CI", "HOME", "LANG", "PATH", "RUSTUP_HOME", "TMPDIR"]);
  expect(env.RUSTUP_HOME).toBe(tmpdir());
  for (const name of ["HOME", "TMPDIR", "PATH"])
    expect(env[name].startsWith(folderOf(suite.shared))).toBe(true);
});

test("a program that is installed under ~/.local can be called, but hides none of the machine's", async () => {
  const install = `mkdir -p ~/.local/bin; for name in shop git; do echo 'echo mine' > ~/.local/bin/$name; done`;
  const { stdout } = await suite.run(
    boxSpec(suite.source),
    `${install}; chmod +x ~/.local/bin/*; shop; git --version`,
  );
  expect(stdout).toMatch(/^mine\ngit version/);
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
