import { spawn } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { sharedFactory, startFactory } from "../support/factory.ts";
import { cardHandle } from "../support/project.ts";
import { repositoryAt } from "../support/repository.ts";
import { eventually, isRunning } from "../support/waiting.ts";

const factory = sharedFactory({ args: ["--demo"], embedded: true, slots: 1 });
const card = (id) => cardHandle(factory, "demo", id);
const services = ["postgres", "sandbox", "worker", "panel"];

test("the demo has a repair, a merge with a caveat, a release that waits and a question", async () => {
  const jobs = [
    await card(1).waitsOn("promote"),
    await card(2).waitsOn("merge"),
    await card(3).waitsOn("promote"),
  ];
  expect(jobs[0].steps.map(({ name }) => name)).toContain("repair");
  expect(await card(1).log()).toContain("This is a script, not a model");
  const shipping = await fetch(`${jobs[0].environments[0].url}shipping?cents=5000`);
  expect(await shipping.json()).toEqual({ cents: 0 });
  expect(jobs[1].report.caveats).toEqual([expect.stringContaining("no stock")]);

  expect((await card(5).waitsOn("question")).wait.message).toContain("How many days");
  await card(5).answer("resume", { note: "Two weeks" });
  expect((await card(5).waitsOn("merge")).wait.message).toContain("cannot read your answer");
});

test("a killed up leaves no service behind, and the next one goes on with the same cards", async () => {
  const pids = services.map(factory.pid);
  await factory.halt("SIGKILL");
  await eventually(() => !pids.some(isRunning));
  await factory.start();
  expect(await factory.act("card.list", { project: "demo" })).toHaveLength(5);
});

test.for(["is empty", "names another program"])(
  "it starts after a power cut, whose lock of Postgres %s",
  async (state, { onTestFinished }) => {
    const file = join(factory.home, "postgres/data/postmaster.pid");
    const lock = readFileSync(file, "utf8");
    const other = spawn("sleep", ["60"], { uid: statSync(file).uid });
    onTestFinished(() => other.kill());
    await factory.halt();
    writeFileSync(file, state === "is empty" ? "" : lock.replace(/^\d+/, other.pid));
    await factory.start();
    expect(await factory.act("card.list", { project: "demo" })).toHaveLength(5);
    expect(isRunning(other.pid)).toBe(true);
  },
);

test("it waits for the Postgres of a killed up to stop", async () => {
  const earlier = factory.pid("postgres");
  process.kill(earlier, "SIGSTOP");
  await factory.halt("SIGKILL");
  const started = factory.start();
  await sleep(4000);
  process.kill(earlier, "SIGCONT");
  await started;
  expect([isRunning(earlier), factory.output]).toEqual([false, expect.not.stringContaining("lock file")]);
});

test("services that die are started again, and the release goes through", async () => {
  for (const service of ["postgres", "panel"]) await factory.kill(service);
  const { head } = await card(3).waitsOn("promote");
  await card(3).answer("approve");
  await card(3).ends("done");
  expect(repositoryAt(join(factory.home, "demo/service")).tip("v1.0.1")).toBe(head);
});

test("a busy port, a home in use and a bad setting each get their cause", async () => {
  const other = { BEEVERFORGE_HOME: join(factory.dir, "other") };
  const said = async (args, env) => {
    const { code, stderr } = await factory.cli(["up", ...args], { env });
    return `${code} ${stderr}`;
  };
  expect(await said(["--port", new URL(factory.url).port], other)).toMatch(
    /^1 Port \d+ is in use.\n.*--port.*\n$/,
  );
  expect(await said([], factory.env)).toContain(`1 A factory is already running in ${factory.home}`);
  expect(await said(["--port", "eighty"], other)).toContain("whole number from 1 to 65535");
  writeFileSync(join(factory.dir, ".env"), "\uFEFFBEEVERFORGE_MAX_CONCURRENT_JOBS=0\r\n");
  expect(await said([], other)).toContain("BEEVERFORGE_MAX_CONCURRENT_JOBS");
});

test("a database from a newer version is refused, untouched", async () => {
  const second = await startFactory();
  try {
    await second.halt();
    await second.sql`insert into beeverforge_migrations.applied (hash, created_at) values ('later', 9999999999999)`;
    const rows = () => second.sql`select xmin::text, * from tokens`;
    const before = await rows();
    await expect(second.start()).rejects.toThrow("written by a newer version");
    expect([before.length > 0, await rows()]).toEqual([true, before]);
  } finally {
    await second.stop();
  }
});
