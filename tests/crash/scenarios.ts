import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { scratchFolder } from "../support/boxes.ts";
import { newDatabase } from "../support/database.ts";
import { startFactory } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";
import { boxKinds } from "./boxes.ts";
import { everywhere, harmful, onInngest } from "./faults.ts";
import { startLocalForge } from "./forge.ts";
import { attend, createFullJob, problemsOf, stopsOf } from "./full-job.ts";
import { startGiteaForge } from "./gitea.ts";
import { startJournalProxy } from "./journal-proxy.ts";

/** Numbers from 0 up to 1. */
export function seeded(seed) {
  const numbers = fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: 10_000 });
  return () => numbers.pop() / 1_000_000;
}

const forges = { local: startLocalForge, gitea: startGiteaForge };

/** With `ownDisk`, all of the factory's state lies on a small disk, and Postgres is its own. */
async function inWorld({ ownDisk, box = "process", forge: kind = "local", ...options }, play) {
  const dir = scratchFolder();
  const disk = join(dir, "disk");
  mkdirSync(disk);
  if (ownDisk) execFileSync("mount", ["-t", "tmpfs", "-o", "size=300m", "tmpfs", disk]);
  const boxes = boxKinds[box];
  const env = { ...boxes.env(), BEEVERFORGE_POLL_SECONDS: kind === "local" ? undefined : "2" };
  let [factory, forge] = [];
  try {
    factory = await startFactory({
      ...options,
      env,
      parent: disk,
      embedded: ownDisk,
      server: { durable: true },
    });
    forge = await forges[kind]({ factory, dir });
    const outcome = await play({ factory, dir, forge, box, boxes });
    if (outcome.problems.length > 0 && !options.program)
      console.log(outcome.faults.join(", "), factory.output);
    return outcome;
  } finally {
    if (factory) await boxes.clear(factory);
    await factory?.stop();
    await forge?.stop();
    if (ownDisk) execFileSync("umount", ["--lazy", disk]);
    rmSync(dir, { recursive: true, force: true });
  }
}

/** One job, whose worker is killed wherever `chosen` says. Nothing but a question may make it wait. */
export async function killedAtSteps(options, chosen) {
  const faults = [];
  let worker = null;
  const database = await startJournalProxy(await newDatabase(), (step) => {
    if (!chosen(step)) return false;
    faults.push(`${step.moment} ${step.type} ${step.effect}`);
    return process.kill(worker(), "SIGKILL");
  });
  return inWorld({ ...options, database }, async (world) => {
    const { factory } = world;
    worker = () => factory.pid("worker");
    const job = await createFullJob(world);
    await attend(job);
    const stops = stopsOf(job).map(({ message }) => `It stopped: ${message}`);
    const facts = await factory.sql`select fact ->> 'type' as type from facts`;
    return {
      faults,
      jobs: 1,
      stops: [],
      facts: facts.map(({ type }) => type),
      problems: [...stops, ...(await problemsOf(world, job))],
    };
  });
}

/** Jobs one after the other, and each kind of fault `rounds` times, in an order and at moments that the seed gives. */
export function struckAtRandom(engine, { seed, rounds, harm, box, forge }) {
  const random = seeded(seed);
  const kinds = harm ? harmful : { ...everywhere, ...(engine === "inngest" && onInngest) };
  const due = Array(rounds)
    .fill(Object.keys(kinds))
    .flat()
    .map((name) => [random(), name])
    .sort((a, b) => a[0] - b[0])
    .map(([, name]) => name);
  return inWorld({ engine, box, forge, ownDisk: true }, async (world) => {
    const { factory } = world;
    const outcome = { faults: [], jobs: 0, stops: [], problems: [] };
    const seqOf = async ({ name }) =>
      (await factory.sql`select seq from jobs where project = ${name}`)[0]?.seq ?? 0;
    while (due.length > 0 && outcome.problems.length === 0) {
      const job = await createFullJob(world);
      let ended = false;
      const attended = attend(job).then(() => {
        ended = true;
      });
      while (due.length > 0) {
        // So that no fault hits a job which still stands where the last one left it.
        const wanted = (await eventually(() => seqOf(job))) + 1 + Math.floor(random() * 14);
        await eventually(async () => ended || (await seqOf(job)) >= wanted, 600_000);
        await sleep(random() * 200);
        if (ended) break;
        if ((await kinds[due[0]](world, job, random() * 2000)) !== false) outcome.faults.push(due.shift());
        await factory.ready();
      }
      await attended;
      outcome.jobs++;
      outcome.stops.push(...stopsOf(job).map(({ cause }) => cause));
      outcome.problems.push(...(await problemsOf(world, job, harm)));
    }
    return outcome;
  });
}
