import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { runCli } from "../tests/support/cli.ts";
import { component, describeWith } from "../tests/support/components.ts";
import { startFactory } from "../tests/support/factory.ts";
import { withChildren } from "../tests/support/processes.ts";
import { eventually } from "../tests/support/waiting.ts";
import { copyJob } from "./speed/copies.ts";
import { profileOf } from "./speed/profile.ts";
import { ROUNDS, ratio, remark, report } from "./speed/report.ts";
import { usageOf } from "./speed/usage.ts";
import {
  bareContainers,
  bareScript,
  carefulScript,
  guardedContainers,
  median,
  ours,
  race,
  sandcastle,
} from "./speed/work.ts";

const IDLE_SECONDS = 30;

/** As `npm start` runs it, with a Postgres that syncs to disk. Inngest has Redis, as in compose. */
async function factoryOn(engine = "in-process") {
  const factory = await startFactory({ engine, embedded: true, server: { durable: true } });
  onTestFinished(factory.stop);
  return factory;
}

async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

async function thousandWaiting(engine) {
  const factory = await factoryOn(engine);
  const { shop } = await ours(factory, { manifest: { merge_policy: "human" } });
  await copyJob(factory.sql, (await (await shop.card()).waitsOn("merge")).id, 999);
  await eventually(
    async () => (await factory.sql`select from jobs where parked and due_at is null`).length === 1000,
  );
  await sleep(15_000);
  const { services, ...others } = await usageOf(
    {
      services: () => ["up", "worker", "panel", "sandbox"].map(factory.pid),
      Postgres: () => withChildren(factory.pid("postgres")),
      ...(factory.inngest && { Inngest: () => [factory.inngest.pid()] }),
    },
    IDLE_SECONDS,
  );
  const said = ({ percent, mb }) => `${percent}% of a core and ${mb} MB`;
  const beside = Object.entries(others)
    .map(([name, usage]) => `${name} ${said(usage)}`)
    .join(", ");
  const boxes = factory.boxes().length;
  report(
    `1,000 waiting jobs, ${engine}`,
    `${boxes} boxes, ${said(services)} (${beside})`,
    boxes === 0 && services.percent < 3 && services.mb < 500,
  );
}

describe("in process", () => {
  test("a ticket, beside the peers", async () => {
    const factory = await factoryOn();
    const peer = await sandcastle(factory.dir);
    onTestFinished(peer.stop);
    const ms = await race(
      { ours: await ours(factory), peer, bare: bareScript(factory.dir), careful: carefulScript(factory.dir) },
      ROUNDS,
    );
    report(
      "To do to merged",
      `${ms.ours} ms, ${ratio(ms.ours, ms.peer)} Sandcastle's ${ms.peer} ms; a bare script ${ms.bare} ms, a careful one ${ms.careful} ms`,
      ms.ours <= ms.peer,
    );
    remark(await profileOf(factory));
  });

  test("ten times the repository", async () => {
    const factory = await factoryOn();
    const [small, large] = [await ours(factory), await ours(factory, { files: 2000 })];
    const ms = await race(
      { small, large, bare: bareScript(factory.dir), bareLarge: bareScript(factory.dir, 2000) },
      ROUNDS,
    );
    const figure = `${ms.small} to ${ms.large} ms, ${ratio(ms.large, ms.small)}; the bare script ${ms.bare} to ${ms.bareLarge} ms, ${ratio(ms.bareLarge, ms.bare)}`;
    report("200 to 2,000 files", figure, ms.large / ms.small <= ms.bareLarge / ms.bare);
    remark(
      `that adds ${ms.large - ms.small} ms to ours, with two checkouts, and ${ms.bareLarge - ms.bare} ms to the script, with one`,
    );
  });

  test("ten times the finished jobs", async () => {
    const withHistory = async (jobs) => {
      const factory = await factoryOn();
      const run = await ours(factory);
      await run();
      await copyJob(factory.sql, (await run.shop.at(1).show()).job.id, jobs - 1);
      return run;
    };
    const ms = await race({ few: await withHistory(1000), many: await withHistory(10_000) }, ROUNDS);
    report(
      "1,000 to 10,000 finished jobs",
      `${ms.few} to ${ms.many} ms, ${ratio(ms.many, ms.few)}`,
      ms.many <= ms.few * 1.05,
    );
  });

  test("waiting jobs", () => thousandWaiting("in-process"));

  test("starting", async () => {
    const factory = await factoryOn();
    const { up, help } = await race(
      {
        up: () => factory.halt().then(() => timed(factory.start)),
        help: () => timed(() => runCli(["--help"])),
      },
      5,
    );
    report("up to ready, second start", `${up} ms`, up <= 3000);
    report("--help", `${help} ms`, help <= 150);
  });
});

describeWith(["inngest", "redis"], "on Inngest", () => {
  test("a ticket", async () => {
    const ms = await race(
      { inngest: await ours(await factoryOn("inngest")), own: await ours(await factoryOn()) },
      ROUNDS,
    );
    report(
      "To do to merged, on Inngest",
      `${ms.inngest} ms, ${ms.inngest - ms.own} ms more`,
      ms.inngest - ms.own <= 1000,
    );
  });

  test("an answer", async () => {
    const factory = await factoryOn("inngest");
    const { shop } = await ours(factory, { manifest: { merge_policy: "human" } });
    const delays = [];
    for (let round = 0; round < ROUNDS; round++) {
      const card = await shop.card();
      const { id } = await card.waitsOn("merge");
      // The server looks for events every 250 ms, so the answers are spread over that, as people's are.
      await sleep(500 + (round * 250) / ROUNDS);
      const sent = Date.now();
      await card.answer("merge");
      await card.ends("done");
      const facts = await factory.sql`select fact from facts where job_id = ${id} order by seq`;
      delays.push(facts.find(({ fact }) => fact.type === "started" && fact.at >= sent).fact.at - sent);
    }
    report(
      "An answer to its effect starting, on Inngest",
      `${median(delays)} ms, from ${Math.min(...delays)} to ${Math.max(...delays)}`,
      median(delays) <= 300,
    );
  });

  test("waiting jobs", () => thousandWaiting("inngest"));
});

describeWith(["docker"], "in containers", () => {
  const inContainers = async () => {
    const factory = await startFactory({
      embedded: true,
      env: { DOCKER_HOST: process.env.DOCKER_HOST ?? "" },
    });
    onTestFinished(factory.stop);
    return { factory, settings: { box: "container", image: component("docker") } };
  };

  test("a ticket", async () => {
    const { factory, settings } = await inContainers();
    const ms = await race(
      {
        ours: await ours(factory, { settings }),
        bare: bareContainers(factory.dir, settings.image),
        guarded: guardedContainers(factory.dir, settings.image),
      },
      ROUNDS,
    );
    report(
      "To do to merged, in containers",
      `${ms.ours} ms, ${ratio(ms.ours, ms.bare)} a bare script's ${ms.bare} ms; with firewalls the script takes ${ms.guarded} ms`,
      ms.ours <= ms.bare * 1.25,
    );
    remark(await profileOf(factory));
  });

  test("a slow setup", async () => {
    const { factory, settings } = await inContainers();
    const run = await ours(factory, { settings, manifest: { setup: "sleep 60" } });
    const [first, second] = [await run(), await run()];
    const runs = async (card) => (await run.shop.at(card).log()).split("$ sleep 60").length - 1;
    expect(await runs(1)).toBeGreaterThan(0);
    const figure = `the first job ${(first / 1000).toFixed(1)} s, the second ${(second / 1000).toFixed(1)} s with ${await runs(2)} runs of setup`;
    report("A setup of 60 s", figure, (await runs(2)) === 0);
  });
});
