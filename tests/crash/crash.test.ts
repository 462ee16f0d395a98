import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, describe, test } from "vitest";
import { describeWith } from "../support/components.ts";
import { isSample } from "../support/sample.ts";
import { moments } from "./journal-proxy.ts";
import { killedAtSteps, seeded, struckAtRandom } from "./scenarios.ts";

const SEED = Number(process.env.CRASH_SEED ?? 1);
const rows = [];
afterAll(() => {
  console.table(rows);
  const total = rows.reduce((sum, { faults }) => sum + faults, 0);
  console.log(`Seed ${SEED}: ${total} faults.`);
  // With a part skipped or filtered out, there are fewer rows.
  if (rows.length === 18 && total < 300) throw new Error("A whole run has to have 300 faults or more.");
});

function judge(expect, engine, scenario, { faults, jobs, stops, problems }) {
  rows.push({
    engine,
    scenario,
    faults: faults.length,
    jobs,
    "waits to resume": stops.join(" "),
    problems: problems.length,
  });
  expect(problems).toEqual([]);
  expect(faults.length).toBeGreaterThan(0);
}

function scenarios(engine, needs) {
  if (!isSample)
    describeWith(needs, `the worker is killed, ${engine}`, () => {
      test.concurrent.for(moments)("at every effect, once it has %s", async (moment, { expect }) => {
        const outcome = await killedAtSteps({ engine }, (step) => step.moment === moment);
        judge(expect, engine, `worker, ${moment}`, outcome);
        const kinds = moment === "begun" ? ["started"] : ["launched", "finished"];
        expect(outcome.faults).toHaveLength(outcome.facts.filter((type) => kinds.includes(type)).length);
        for (const effect of [
          "implement",
          "repair",
          "adjust",
          "open pull request",
          "merge",
          "tag",
          "clean up",
        ])
          expect(outcome.faults).toContainEqual(expect.stringMatching(`(started|finished) ${effect}`));
      });
    });

  describeWith([...needs, "root"], `anything fails, ${engine}`, () => {
    const series = [
      { name: "services", rounds: isSample ? 1 : 3 },
      { name: "disk and boxes", rounds: isSample ? 1 : 6, harm: true },
      ...(isSample ? [] : [{ name: "services again", rounds: 3 }]),
    ].map((it, index) => ({ ...it, seed: SEED * 10 + index }));
    test.concurrent.for(series)("at random moments: $name", async (it, { expect }) =>
      judge(expect, engine, `random: ${it.name}`, await struckAtRandom(engine, it)),
    );
  });
}

/** A job takes longer in these, so they get a sample of the faults, in process. */
function sampled(where, needs, world, chosen) {
  describeWith([...needs, "root"], where, () => {
    test.concurrent("the worker is killed at a seeded sample of moments", async ({ expect }) => {
      const random = seeded(SEED);
      const outcome = await killedAtSteps(world, (step) => chosen(step, random()));
      judge(expect, "in-process", `${where}: worker`, outcome);
    });

    const series = [
      { name: "services", rounds: 1 },
      { name: "disk and boxes", rounds: 2, harm: true },
    ].map((it, index) => ({ ...it, ...world, seed: SEED * 10 + index }));
    test.concurrent.for(isSample ? [] : series)(
      "anything fails at random moments: $name",
      async (it, { expect }) =>
        judge(expect, "in-process", `${where}: ${it.name}`, await struckAtRandom("in-process", it)),
    );
  });
}

/** The forge has done it, and the worker has not recorded that. Only a look at the forge keeps it from being done twice. */
const isUnrecordedOnForge = ({ moment, effect }) =>
  moment === "acted" && /^(open pull request|merge|tag)/.test(effect);

describe.concurrent("a full job", () => {
  scenarios("in-process", []);
  if (isSample) {
    const both = { box: "container", forge: "gitea" };
    sampled(
      "in containers, on Gitea",
      ["docker", "gitea"],
      both,
      (step, luck) => isUnrecordedOnForge(step) || luck < 0.06,
    );
  } else {
    scenarios("inngest", ["inngest", "redis"]);
    sampled("in containers", ["docker"], { box: "container" }, (_, luck) => luck < 0.25);
    sampled("on Gitea", ["gitea"], { forge: "gitea" }, (step, luck) => step.moment === "acted" || luck < 0.1);
  }

  test("is found wrong, in a build that tags the next version without looking first", async ({
    expect,
    onTestFinished,
  }) => {
    // Where the build still finds its packages.
    mkdirSync("node_modules/.cache", { recursive: true });
    const copy = mkdtempSync(resolve("node_modules/.cache/careless-"));
    onTestFinished(() => rmSync(copy, { recursive: true }));
    for (const path of ["dist", "package.json"]) cpSync(path, join(copy, path), { recursive: true });
    const look = "obstacleToTag(job, effect, history, await history.within(commit))";
    const files = readdirSync("dist").filter(
      (file) => file.endsWith(".js") && readFileSync(join("dist", file), "utf8").includes(look),
    );
    expect(files).toHaveLength(1);
    writeFileSync(
      join(copy, "dist", files[0]),
      readFileSync(join("dist", files[0]), "utf8")
        .replace(look, "null")
        .replace("effect.version ?? nextVersion(", "nextVersion("),
    );

    let struck = 0;
    const once = ({ moment, effect }) => moment === "acted" && effect.startsWith("tag") && struck++ === 0;
    const { problems } = await killedAtSteps({ program: join(copy, "dist/cli.js") }, once);
    console.log(`Without those checks: ${problems.join("; ")}`);
    expect(problems).toContainEqual(expect.stringMatching(/tags: \[2,|questions/));
  });
});
