import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { bestSandbox } from "../../core/policy/boxes/placement.ts";
import { scratchFolder } from "../support/boxes.ts";
import { startFactory } from "../support/factory.ts";
import { startService } from "../support/service.ts";
import { eventually } from "../support/waiting.ts";

const dir = scratchFolder();
const token = { BEEVERFORGE_SANDBOX_TOKEN: "for-both-sandboxes" };
const [a, b] = await Promise.all(
  ["a", "b"].map((name) =>
    startService("sandbox", { ...token, BEEVERFORGE_HOME: join(dir, name), BEEVERFORGE_SANDBOX_CAPACITY: 1 }),
  ),
);
const factory = await startFactory({ slots: 3, env: { ...token, BEEVERFORGE_SANDBOX_URL: a.url } });
afterAll(async () => {
  await Promise.all([factory.stop(), a.kill(), b.kill()]);
  rmSync(dir, { recursive: true });
});

async function restartWith(...sandboxes) {
  await factory.halt();
  factory.env.BEEVERFORGE_SANDBOX_URL = sandboxes.map(({ url }) => url).join(", ");
  await factory.start();
}

async function held() {
  const shop = await factory.project({
    manifest: { merge_policy: "auto" },
    agent: { implement: "hold work; touch done" },
  });
  return {
    ...shop,
    job: await shop.card(),
    working: () => eventually(() => shop.agent.holding("work")),
    release: () => shop.agent.release("work"),
  };
}

test.for([
  [
    "the emptier one",
    [
      [3, 10, false],
      [1, 10, false],
    ],
    1,
  ],
  [
    "by the share of its room",
    [
      [2, 4, false],
      [5, 20, false],
    ],
    1,
  ],
  [
    "the one with the base",
    [
      [1, 10, false],
      [4, 10, true],
    ],
    1,
  ],
  [
    "an idle one, before a busy one with the base",
    [
      [8, 10, true],
      [0, 10, false],
    ],
    1,
  ],
  [
    "never a full one",
    [
      [2, 2, true],
      [90, null, false],
    ],
    1,
  ],
  ["none, if all are full", [[2, 2, true]], undefined],
])("a box goes to %s", ([, all, wanted]) => {
  expect(
    bestSandbox(all.map(([boxes, capacity, prepared], index) => ({ boxes, capacity, prepared, index })))
      ?.index,
  ).toBe(wanted);
});

test("a running pass outlasts the move to several sandboxes and a new address, and a job keeps its slot while all are full", async () => {
  const first = await held();
  await first.working();
  await restartWith(b, a);
  const second = await held();
  await second.working();
  const third = await held();
  await eventually(async () =>
    (await third.job.show()).job?.status.includes("Every sandbox that answers is full"),
  );
  expect([await a.boxes(), await b.boxes()].map(({ length }) => length)).toEqual([1, 1]);
  const fourth = await held();
  await restartWith(b, { url: a.url.replace("127.0.0.1", "localhost") });
  expect((await fourth.job.show()).blocked).toBe("It waits for a free slot.");
  for (const it of [first, second, third, fourth]) it.release();
  for (const it of [first, second, third, fourth]) {
    await it.job.ends("done");
    expect(it.agent.launches()).toEqual(["implement"]);
  }
});

test("a sandbox that is down holds up only its own job, which is lost once it is taken off the list", async () => {
  await restartWith(a, b);
  const stranded = await held();
  await stranded.working();
  const [dead, living] = (await a.boxes()).length > 0 ? [a, b] : [b, a];
  await dead.kill();
  await (await (await factory.project({ manifest: { merge_policy: "auto" } })).card()).ends("done");
  const { stdout } = await factory.cli(["doctor", stranded.name]);
  expect(stdout).toMatch(`failed   sandbox at ${dead.url}`);
  expect((await fetch(`${factory.url}/healthz`)).ok).toBe(true);

  stranded.release();
  await restartWith(living);
  await stranded.job.waitsOn("pass_lost");
  await stranded.job.answer("resume");
  await stranded.job.ends("done");
});
