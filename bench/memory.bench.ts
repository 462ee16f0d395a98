import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { component, describeWith } from "../tests/support/components.ts";
import { startFactory } from "../tests/support/factory.ts";
import { eventually } from "../tests/support/waiting.ts";
import { report } from "./speed/report.ts";

// The most memory that each service has had while one job with 95 MB of work goes from To do to merged. On Linux.

const MB = 1024 * 1024;
const WORK_BYTES = 95 * MB;
const TARGET_MB = 300;
const PATIENCE_MS = 20 * 60_000;

const random = (bytes) => `head -c ${bytes} /dev/urandom`;
const text = (width) => `${random(Math.floor(WORK_BYTES / 2))} | basenc --base16 -w ${width}`;
const binary = `${random(WORK_BYTES)} >large.bin`;

const peakMb = (pid) =>
  Math.round(Number(/^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024);

async function toMerged(factory, command, options) {
  const {
    files = {},
    gates = {},
    settings = {},
    losesMirror = false,
    working = () => {},
    waiting = () => {},
  } = options;
  // While the gate runs nothing is pushed yet, so the work then has to come from Postgres.
  const gate = losesMirror ? `[ ! -e large.bin ] || rm -r '${factory.home}'/mirrors/*` : "true";
  const shop = await factory.project({
    files,
    manifest: { validate: { test: gate, ...gates } },
    agent: { implement: command },
    settings,
  });
  const card = await shop.card();
  const until = (look) => eventually(async () => look((await card.show()).job), PATIENCE_MS);
  await working({ factory, shop });
  const cause = await until((job) => job?.wait?.cause);
  // Random bytes may look like a secret or an archive, and a line of 95 MB is too long to be scanned.
  if (cause === "secret") await card.answer("push");
  await until((job) => job.wait && job.wait.cause !== "secret");
  await card.waitsOn("merge");
  await card.act("card.diff");
  await waiting({ factory, shop, card });
  await card.answer("merge");
  await until((job) => job.outcome || job.wait);
  await card.ends("done");

  const merged = shop.repo.git("diff", "--name-only", "-z", "main^", "main").split("\0").filter(Boolean);
  const bytes = merged.reduce((sum, path) => sum + statSync(join(shop.repo.path, path)).size, 0);
  expect(bytes).toBeGreaterThanOrEqual(WORK_BYTES);
}

/** Each case has a factory of its own, since a peak never falls. Nothing is timed, so they run side by side. */
const measure = (name, command, options = () => ({})) =>
  test.concurrent(name, { timeout: PATIENCE_MS }, async ({ onTestFinished }) => {
    const factory = await startFactory({ env: { DOCKER_HOST: process.env.DOCKER_HOST ?? "" } });
    onTestFinished(factory.stop);
    await toMerged(factory, command, options());
    const peaks = ["up", "worker", "sandbox", "panel"].map((it) => [it, peakMb(factory.pid(it))]);
    report(
      `Peak memory with 95 MB of work, ${name}`,
      peaks.map(([service, mb]) => `${service} ${mb} MB`).join(", "),
      peaks.every(([, mb]) => mb <= TARGET_MB),
    );
  });

describe("in process boxes", () => {
  measure(
    "one binary file, with a checkpoint, a lost mirror and a download",
    `${binary}; echo made; hold made`,
    () => ({
      losesMirror: true,
      async working({ factory, shop }) {
        const checkpoints = () => factory.sql`select from artifacts where name like 'checkpoint:%'`;
        await eventually(async () => (await checkpoints()).length, PATIENCE_MS);
        shop.agent.release("made");
      },
      async waiting({ factory, shop, card }) {
        const output = join(factory.dir, "work.bundle");
        expect((await factory.cli(["card", "work", shop.name, card.id, "--output", output])).code).toBe(0);
        expect(statSync(output).size).toBeGreaterThan(WORK_BYTES);
      },
    }),
  );
  measure("one binary file, and two artifacts of the largest size", binary, () => ({
    gates: {
      shots: { command: `for name in a b; do ${random(20 * MB)} >$name.out; done`, artifacts: "*.out" },
    },
    async waiting({ card }) {
      const { runs } = await card.act("card.artifacts");
      expect(runs.at(-1).files.map(({ size }) => size)).toEqual([20 * MB, 20 * MB]);
    },
  }));
  measure("one text file", `${text(100)} >large.txt`);
  measure("one line of text", `${text(0)} >large.txt`);
  measure("5,000 source files", `${text(100)} | split -a 4 -l 197 --additional-suffix=.js - part`);
  measure("one file in Git LFS, with a lost mirror", binary, () => ({
    files: { ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" },
    losesMirror: true,
    waiting: ({ shop }) => shop.repo.git("lfs", "install", "--local"),
  }));
});

describeWith(["docker"], "in containers", () => {
  measure("one binary file, in containers", binary, () => ({
    settings: { box: "container", image: component("docker"), command: binary },
  }));
});
