import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { docker, holdings, removeHoldings } from "../sandbox/docker.ts";
import { boxSpec, collected, read, shellCommand, sourceRepository } from "../support/boxes.ts";
import { component, describeWith } from "../support/components.ts";
import { sharedFactory } from "../support/factory.ts";
import { sandboxProcess } from "../support/sandbox.ts";
import { eventually } from "../support/waiting.ts";

const limits = { cpus: 1, memoryMb: 512, processes: 256, diskMb: 32 };
/** It would never end, but stops writing at 300 MB, so that a broken limit does not fill this machine's disk. */
const endless = "for i in $(seq 100); do head -c 3000000 /dev/zero; sleep 0.05; done; sleep 600";
const flood = (file) => `(${endless}) >${file}`;
const stated = {
  message: expect.stringContaining("limit of 32 MB"),
  remedy: expect.stringContaining("--disk-mb 64"),
};

function ofEveryKind(kind) {
  const suite = { sandbox: null, source: null };
  beforeAll(async () => {
    suite.sandbox = await sandboxProcess(kind);
    suite.source = sourceRepository(suite.sandbox.folder, { "a.txt": "" });
  });
  afterAll(() => suite.sandbox.dispose());
  const spec = (changes) => boxSpec(suite.source, { limits, ...changes });
  const run = (box, script) =>
    suite.sandbox.run(box, shellCommand(script, { timeoutMs: 120_000 }), suite.source);

  test.each([
    ["HOME", flood("~/big")],
    ["the temporary folder", flood('"$(mktemp)"')],
    [
      "many small files",
      "for i in $(seq 300); do head -c 1000000 /dev/zero >small$i; sleep 0.02; done; sleep 600",
    ],
    ["a file that is deleted while it is open", `exec 5>gone; rm gone; ${flood("&5")}`],
    ["its output", `(${endless}) | tr '\\0' '\\n'`],
  ])("a command that writes without end to %s is ended", async (_, script) => {
    expect((await run(spec(), script)).ending).toEqual({ end: "out_of_disk", ...stated });
  });

  test("what ran away in the workspace is removed and named, and the other work is kept", async () => {
    const box = spec({ afterCheckout: ["head -c 9000000 /dev/zero >installed; sleep 0.1"] });
    const { ending, stderr } = await run(box, `echo work >a.txt; ${flood("'run away.log'")}`);
    expect(ending.end).toBe("out_of_disk");
    expect(stderr).toMatch(/^\nRemoved to make room: run away.log \(\d+ MB\)\n$/);
    expect(suite.source.receive(await collected(suite.sandbox.box, box.id)).changes).toEqual(["M a.txt"]);
    expect((await run(box, "sleep 2; test -s installed")).ending).toEqual({ end: "exited", code: 0 });
  });

  test.each(["setup", "afterCheckout"])("%s that writes without end fails the box", async (step) => {
    const { ending } = await run(spec({ [step]: [flood("~/big")] }), "true");
    expect(ending).toEqual({ end: "box_failed", ...stated });
  });

  test("the limit holds after a restart of the sandbox", async () => {
    const [box, command] = [
      spec(),
      shellCommand(`echo ready; sleep 1; ${flood("big")}`, { timeoutMs: 120_000 }),
    ];
    await suite.sandbox.box.start(box, command, suite.source);
    await read(suite.sandbox.box, box, command, ({ stdout }) => stdout !== "");
    await suite.sandbox.stop("SIGKILL");
    await suite.sandbox.start();
    expect((await read(suite.sandbox.box, box, command)).ending.end).toBe("out_of_disk");
  });

  return { suite, spec, run };
}

describe("the disk limit of a process box", () => void ofEveryKind("process"));

describeWith(["docker"], "the disk limit of a container box", () => {
  const { suite, spec, run } = ofEveryKind("container");
  const held = () => holdings(suite.sandbox.stateDir);
  const withDockerfile = (steps) => {
    const base = suite.source.commit({ Dockerfile: `FROM ${component("docker")}\n${steps}\n` });
    return { base, commit: base, dockerfile: "Dockerfile" };
  };

  test("a volume that the image declares counts, also in a folder that is closed", async () => {
    const box = spec(withDockerfile("RUN mkdir -m 777 /data\nVOLUME /data"));
    const { ending } = await run(
      box,
      `mkdir /data/in; exec 5>/data/in/big; chmod 0 /data/in; ${flood("&5")}`,
    );
    expect(ending.end).toBe("out_of_disk");
  });

  test("a service counts, and is made anew for the next command", async () => {
    const script = `node -e 'net.createServer(() => process.exit()).listen(5432)'; ${flood("/tmp/big")}`;
    const box = spec({
      services: { db: { image: component("docker"), port: 5432, args: ["sh", "-c", script] } },
    });
    const connect = "bash -c ': <>/dev/tcp/db/5432'";
    expect((await run(box, `${connect}; sleep 600`)).ending.end).toBe("out_of_disk");
    expect(held().containers()).not.toContain(`${held().containerOf(box)}.service.db`);
    expect((await run(box, connect)).ending).toEqual({ end: "exited", code: 0 });
  });

  test("a step of a Dockerfile counts, and is ended", async () => {
    const { ending } = await run(spec(withDockerfile(`RUN ${flood("/step-of-a-build")}`)), "true");
    expect(ending).toEqual({ end: "box_failed", ...stated });
    await expect
      .poll(() => docker("ps", "--all", "--no-trunc"), { timeout: 60_000 })
      .not.toContain("step-of-a-build");
  });

  test("removing the boxes leaves no container", async () => {
    await Promise.all((await suite.sandbox.box.list()).map((id) => suite.sandbox.box.remove(id)));
    expect(held().containers()).toEqual([]);
  });
});

function onCards(box, env) {
  const factory = sharedFactory({ env });
  afterAll(async () => {
    const stateDir = join(factory.home, "sandbox");
    await eventually(() => readdirSync(join(stateDir, box)).length === 0);
    await factory.halt();
    removeHoldings(stateDir);
  });

  test("a pass is paid once, its card names the limit, and it goes on from its work", async () => {
    const command = `[ -e begun.txt ] && exec touch done.txt; touch begun.txt; ${flood("big")}`;
    const shop = await factory.project({ settings: { box, command } });
    expect((await factory.cli(["project", "set", shop.name, "--disk-mb", "32"])).code).toBe(0);
    const card = await shop.card();
    const { wait } = await card.waitsOn("box");
    expect(wait.message).toContain("disk limit of 32 MB");
    expect(wait.message).toContain(`beeverforge project set ${shop.name} --disk-mb 64`);
    expect(wait.message).toContain("Removed to make room: big");
    expect((await card.steps()).filter((name) => name === "implement")).toHaveLength(1);

    await card.answer("resume");
    await card.waitsOn("merge");
    await card.answer("merge");
    await expect
      .poll(() => shop.repo.git("ls-tree", "--name-only", "main").split("\n"), { timeout: 120_000 })
      .toEqual([".beeverforge", "README.md", "begun.txt", "done.txt"]);
  });

  test("a pass that leaves too much to commit is not tried again either", async () => {
    const command = "for i in $(seq 110); do head -c 1000000 /dev/urandom >part$i; done; sleep 600";
    const card = await (await factory.project({ settings: { box, command, diskMb: 102 } })).card();
    expect((await card.waitsOn("box")).wait.message).toContain("disk limit of 102 MB");
    expect((await card.steps()).filter((name) => name === "implement")).toHaveLength(1);
  });

  test("a gate is red, and says why", async () => {
    const shop = await factory.project({
      manifest: { validate: { test: `test ! -e hello.txt || ${flood("big")}` }, repair_max_attempts: 0 },
      settings: { box, command: "echo hello >hello.txt", diskMb: 32 },
    });
    expect((await (await shop.card()).waitsOn("gates")).wait.message).toContain("disk limit of 32 MB");
  });
}

describe("cards in process boxes", () => onCards("process", {}));

describeWith(["docker"], "cards in container boxes", () =>
  onCards("container", { DOCKER_HOST: process.env.DOCKER_HOST, BEEVERFORGE_BOX_IMAGE: component("docker") }),
);
