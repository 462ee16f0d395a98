import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { onBothEngines } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";

const parallel = (command, more) => ({ command, parallel: true, ...more });

onBothEngines("parallel gates", (factory) => {
  /** On the change, each gate waits until all the named ones have begun, so they pass only side by side. */
  function meeting(...names) {
    const dir = mkdtempSync(join(factory.dir, "meeting-"));
    const all = names.map((name) => `[ -e ${dir}/${name} ]`).join(" && ");
    const wait = (name) =>
      `if [ -e hello.txt ]; then touch ${dir}/${name}; until ${all}; do sleep 0.05; done; fi`;
    return { join: wait };
  }

  test("run side by side, each in a fresh box with its own log, report and files", async () => {
    const room = meeting("build", "unit", "browser");
    const alone = (name) =>
      `test ! -e built; test ! -e mark; touch mark; ${room.join(name)}; echo I am ${name}`;
    const report = `echo '<testsuite><testcase name="one"/></testsuite>' >out.xml`;
    const shop = await factory.project({
      manifest: {
        merge_policy: "auto",
        validate: {
          unit: parallel(`${alone("unit")}; ${report}`, { report: "out.xml" }),
          build: `touch built; ${room.join("build")}`,
          browser: parallel(`${alone("browser")}; sleep 0.5; echo seen >shot.txt`, { artifacts: "*.txt" }),
          test: "test -e built; test ! -e mark",
        },
      },
    });
    const card = await shop.card();
    const { gates, steps } = await card.ends("done");
    expect(gates.map(({ name, passed }) => [name, passed])).toEqual(
      ["build", "test", "unit", "browser"].map((name) => [name, true]),
    );
    const { startedAt, endedAt } = steps.find(({ key }) => key === gates[3].key);
    expect(Date.parse(endedAt) - Date.parse(startedAt)).toBeGreaterThanOrEqual(450);
    expect(gates[2].testsRan).toBe(1);
    const { chunks } = await card.act("card.logs", { key: gates[3].key });
    expect(chunks.map(({ text }) => text).join("")).toBe("I am browser\n");
    const { runs } = await card.act("card.artifacts");
    expect(runs.map(({ gate, files }) => [gate, files.map(({ path }) => path)])).toEqual([
      ["browser", ["shot.txt"]],
    ]);
    await eventually(() => factory.boxes().length === 0);
  });

  test("only the red one runs again and on the base, and the agent gets its log", async () => {
    const shop = await factory.project({
      manifest: {
        validate: {
          test: "true",
          lint: parallel("true"),
          types: parallel("test ! -e broken || { echo Wrong type; exit 1; }"),
        },
      },
      agent: { implement: "touch broken hello.txt", repair: "rm broken" },
    });
    const card = await shop.card();
    await card.waitsOn("merge");
    expect((await card.steps()).filter((name) => /^gate (again|on base)/.test(name))).toEqual([
      "gate again: types",
      "gate on base: types",
    ]);
    expect(shop.agent.prompt("repair")).toContain("Wrong type");
  });

  test("one that needs what another gate builds is red on the base, for a job and for the doctor", async () => {
    const shop = await factory.project({
      manifest: { validate: { build: "touch built", test: parallel("test -e built") } },
    });
    await (await shop.card()).waitsOn("base_red");
    const { stdout } = await factory.cli(["doctor", shop.name, "--prove", "--json"]);
    const statuses = JSON.parse(stdout).checks.flatMap(({ name, status }) =>
      name.includes(": gate ") ? status : [],
    );
    expect(statuses).toEqual(["ok", "failed"]);
    await eventually(() => factory.boxes().length === 0);
  });

  test("a stop ends them all", async () => {
    const room = meeting("a", "b", "nobody");
    const shop = await factory.project({
      manifest: { validate: { test: parallel(room.join("a")), lint: parallel(room.join("b")) } },
    });
    const card = await shop.card();
    await eventually(async () => (await card.show()).job?.status === "Running: gate: test, beside lint.");
    await card.act("card.stop");
    await card.ends("stopped");
    await eventually(() => factory.boxes().length === 0);
  });
});
