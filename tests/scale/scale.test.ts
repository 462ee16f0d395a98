import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../support/boxes.ts";
import { describeWith } from "../support/components.ts";
import { startFactory } from "../support/factory.ts";
import { startService } from "../support/service.ts";
import { eventually } from "../support/waiting.ts";

const [PROJECTS, SLOTS] = [10, 20];
const CARDS = Number(process.env.SCALE_CARDS ?? 20);
const CAPACITIES = [14, 10];
const IMAGE = "local/base:test";
const AGENT = `card=$(sed -n 's/^# Card //p'); echo launched >>"card-$card"`;
const shared = { BEEVERFORGE_SANDBOX_TOKEN: "for-both-sandboxes", BEEVERFORGE_LOG_FORMAT: "json" };

/** A sandbox with a Docker daemon of its own. */
async function startMachine(home, capacity) {
  const engine = spawn("scripts/with-docker", ["sh", "-c", 'echo "$DOCKER_HOST"; echo "$PATH"; read _'], {
    env: { ...process.env, BASE_IMAGE: IMAGE },
    stdio: ["pipe", "pipe", "inherit"],
  });
  onTestFinished(() => engine.stdin.end("\n") && once(engine, "exit"));
  const lines = createInterface(engine.stdout)[Symbol.asyncIterator]();
  const [DOCKER_HOST, PATH] = [(await lines.next()).value, (await lines.next()).value];
  const sandbox = await startService("sandbox", {
    ...shared,
    DOCKER_HOST,
    BEEVERFORGE_HOME: home,
    BEEVERFORGE_SANDBOX_CAPACITY: capacity,
  });
  onTestFinished(() => sandbox.kill());
  const docker = (...args) => execFileSync("docker", args, { env: { DOCKER_HOST, PATH }, encoding: "utf8" });
  return Object.assign(sandbox, { docker, most: 0 });
}

/** Notes the number of slots in use whenever a job takes one. */
const watchSlots = (sql) =>
  sql.unsafe(`create table public.slots (used int);
    create function public.note_slots() returns trigger language plpgsql as $$ begin
      insert into public.slots select count(*) from beeverforge.jobs where holds_slot and not ended; return null; end $$;
    create trigger taken after insert on jobs for each row execute function public.note_slots();
    create trigger taken_again after update on jobs for each row when (new.holds_slot and not old.holds_slot) execute function public.note_slots()`);

const effectsIn = ({ output }) => output.split('"msg":"effect finished"').length - 1;

describeWith(["inngest", "redis", "root"], "two workers and two sandboxes", () => {
  test(`${PROJECTS * CARDS} jobs all merge once, though one of each is killed`, async () => {
    const dir = scratchFolder();
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const machines = [];
    for (const [index, capacity] of CAPACITIES.entries())
      machines.push(await startMachine(join(dir, `machine${index}`), capacity));
    const env = { ...shared, BEEVERFORGE_SANDBOX_URL: machines.map(({ url }) => url).join() };
    const factory = await startFactory({ engine: "inngest", slots: SLOTS, env, server: { durable: true } });
    onTestFinished(factory.stop);
    const second = await startService("worker", {
      ...factory.env,
      BEEVERFORGE_HOME: join(dir, "worker"),
      BEEVERFORGE_SECRETS_DIR: join(factory.home, "secrets"),
    });
    onTestFinished(() => second.kill());
    const { sql } = factory;
    await watchSlots(sql);

    await factory.act("pickup.pause");
    const shops = [];
    for (let index = 0; index < PROJECTS; index++) {
      const settings = { command: AGENT, box: "container", image: IMAGE, maxWaitingPullRequests: 100 };
      shops.push(await factory.project({ manifest: { merge_policy: "auto", setup: "sleep 1" }, settings }));
      for (let card = 1; card <= CARDS; card++) await shops[index].card(`Card ${card}`);
    }
    const began = Date.now();
    await factory.act("pickup.resume");

    const resumed = [];
    async function untilEnded(share) {
      for (let [last, since] = [0, Date.now()]; ; await sleep(1000)) {
        const ended = (await sql`select from jobs where ended`).length;
        if (ended >= PROJECTS * CARDS * share) return;
        if (ended > last) [last, since] = [ended, Date.now()];
        if (Date.now() - since > 300_000)
          throw new Error(`It stands still at ${ended} jobs.\n${factory.output.slice(-5000)}`);
        for (const machine of machines)
          machine.most = Math.max(machine.most, (await machine.boxes().catch(() => [])).length);
        for (const { project, card, message } of (await factory.act("inbox")).waits)
          await factory.act("answer", { project, card, option: "resume" }).then(
            () => resumed.push(message),
            () => {},
          );
      }
    }
    await untilEnded(0.25);
    // It registered last, so it is the one that Inngest calls. It stays dead.
    await second.kill();
    await untilEnded(0.5);
    await machines[0].kill();
    await sleep(45_000);
    await machines[0].start();
    await untilEnded(1);
    const seconds = Math.round((Date.now() - began) / 1000);

    const jobs = await sql`select project, news from jobs`;
    const turns =
      await sql`select project from facts join jobs on id = job_id where facts.seq = (select min(seq) from facts) order by (fact ->> 'at')::bigint`;
    const gaps = turns.map(
      ({ project }, at) => at - turns.findLastIndex((it, index) => index < at && it.project === project),
    );
    const [{ most }] = await sql`select max(used) as most from public.slots`;
    console.table({
      jobs: jobs.length,
      seconds,
      "most slots in use": most,
      "most pickups between two of a project": Math.max(...gaps) - 1,
      "most boxes seen on each sandbox": machines.map((it) => it.most).join(),
      "effects of each worker": [factory, second].map(effectsIn).join(),
      "waits that were resumed": resumed.length,
    });
    console.log([...new Set(resumed)].join("\n"));

    expect(jobs.map(({ news }) => news)).toEqual(Array(PROJECTS * CARDS).fill("done"));
    expect(most).toBe(SLOTS);
    expect(resumed).toEqual([]);
    expect(await sql`select from facts where fact ->> 'kind' = 'pass'`).toHaveLength(PROJECTS * CARDS);
    expect(Math.max(...gaps)).toBeLessThanOrEqual(2 * PROJECTS);
    expect([factory, second].map(effectsIn)).not.toContain(0);
    for (const { repo } of shops) {
      expect(repo.merges()).toHaveLength(CARDS);
      for (let card = 1; card <= CARDS; card++) expect(repo.show(`card-${card}`)).toBe("launched");
    }
    for (const [index, machine] of machines.entries()) {
      expect(machine.most).toSatisfy((boxes) => boxes > 0 && boxes <= CAPACITIES[index]);
      await eventually(
        async () => (await machine.boxes()).length === 0 && machine.docker("ps", "--all", "--quiet") === "",
      );
    }
  });
});
