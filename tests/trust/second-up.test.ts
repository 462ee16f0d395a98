import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { reservePort } from "../../main/up/ports.ts";
import { claimHome } from "../../main/up/run-file.ts";
import { spawnCli } from "../support/cli.ts";
import { sharedFactory } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";

const factory = sharedFactory({ embedded: true });
const anyPorts = (count) => Promise.all(Array.from({ length: count }, reservePort));

const traces = () => ({
  names: readdirSync(factory.home),
  changed: statSync(factory.home).mtimeMs,
  files: ["run.json", "cli.json", "postgres/data/postmaster.pid"].map((name) =>
    readFileSync(join(factory.home, name), "utf8"),
  ),
});

async function expectRefusal(home, port) {
  const before = traces();
  const { code, stderr } = await factory.cli(["up", "--port", port], { env: { BEEVERFORGE_HOME: home } });
  expect([code, stderr]).toEqual([1, expect.stringContaining(`as process ${factory.pid("up")}`)]);
  expect(traces()).toEqual(before);
}

test("a second up is refused by any path to the home and on any port, and backup works by each", async () => {
  symlinkSync(factory.home, join(factory.dir, "link"));
  symlinkSync(factory.dir, join(factory.dir, "parent"));
  const [free] = await anyPorts(1);
  await expectRefusal(join(factory.dir, "link"), new URL(factory.url).port);
  for (const home of [join(factory.dir, "link"), "parent/home", "./home/"]) {
    await expectRefusal(home, free);
    const backup = await factory.cli(["backup", "factory.backup"], { env: { BEEVERFORGE_HOME: home } });
    expect([backup.code, backup.stderr]).toEqual([0, ""]);
  }
});

test("it is refused while the first is suspended", async () => {
  const first = factory.pid("up");
  process.kill(first, "SIGSTOP");
  onTestFinished(() => void process.kill(first, "SIGCONT"));
  await expectRefusal(factory.home, (await anyPorts(1))[0]);
});

test("of three that start at once in a new home, one runs", async () => {
  const env = { HOME: factory.dir, BEEVERFORGE_HOME: join(factory.dir, "new") };
  const all = (await anyPorts(3)).map((port) => {
    const up = { child: spawnCli(["up", "--port", port], env, factory.dir), said: "" };
    for (const stream of [up.child.stdout, up.child.stderr]) stream.on("data", (data) => (up.said += data));
    onTestFinished(async () => void (up.child.kill() && (await once(up.child, "close"))));
    return up;
  });
  await eventually(() =>
    all.every(({ child, said }) => child.exitCode !== null || said.includes("Sign in:")),
  );
  const outcomes = all.map(({ said }) => /already running|is ready/.exec(said)?.[0] ?? said);
  expect(outcomes.sort()).toEqual(["already running", "already running", "is ready"]);
  expect((await factory.cli(["backup", "new.backup"], { env })).code).toBe(0);
});

test("of many claims on a home whose owner died, one succeeds", async () => {
  const home = join(factory.dir, "abandoned");
  mkdirSync(join(home, "run.lock"), { recursive: true });
  writeFileSync(join(home, "run.lock", `${process.pid}-${(await anyPorts(1))[0]}`), "");
  const claims = await Promise.allSettled(Array.from({ length: 20 }, () => claimHome(home)));
  const won = claims.flatMap(({ value }) => value ?? []);
  for (const claim of won) claim.remove();
  expect([won.length, readdirSync(home)]).toEqual([1, ["run.lock"]]);
});
