import fc from "fast-check";
import { expect, test } from "vitest";
import { allocate } from "../../core/policy/board/scheduling.ts";
import { runQueue } from "./queue-world.ts";
import { finished, started } from "./world.ts";

// The merge queue under random trouble. Each property keeps its own account, and counts the moments that it is about.
// QUEUE_SEED and QUEUE_RUNS try other worlds.

const seed = Number(process.env.QUEUE_SEED ?? 18);
const runs = Number(process.env.QUEUE_RUNS ?? 40);

const work = fc.integer({ min: 1, max: 6 }).map((card) => `work-${card}`);
const piece = fc.oneof(work, work, fc.constantFrom("push-1", "push-2"));
const calm = {
  cards: fc.constantFrom(4, 5, 6, 6),
  slots: fc.constantFrom(1, 2, 3, 6, 6, 6),
  policy: fc.constantFrom("auto", "human", "human"),
};
const troubled = {
  ...calm,
  clash: fc.array(fc.tuple(work, piece), { maxLength: 3 }),
  conflict: fc.array(
    fc.tuple(work, piece).filter(([a, b]) => a !== b),
    { maxLength: 2 },
  ),
  ruleChanges: fc.array(piece, { maxLength: 1 }),
  mishaps: fc.constant(["stop", "push", "push", "message", "outage", "lost box", "lost box"]),
};

const worldsOf = (plans, numRuns) =>
  fc
    .sample(fc.tuple(fc.record(plans), fc.infiniteStream(fc.noBias(fc.nat(9999)))), { seed, numRuns })
    .map(([plan, numbers]) => runQueue(plan, (below) => numbers.next().value % below));

const worlds = worldsOf(troubled, runs);

function holds(atLeast, property, all = worlds) {
  let seen = 0;
  for (const world of all) property(world, () => seen++);
  expect(seen).toBeGreaterThanOrEqual(atLeast);
}

const isOwn = (job) => (piece) => piece.endsWith(`-${job.card}`) && !piece.startsWith("push");
const testRuns = (story, card) =>
  story.flatMap((step) =>
    step.after.card === card && started(step, "gate").gate?.name === "test" ? step : [],
  );

test("every tree that lands has passed each gate, under the rules of the base that it lands on", () => {
  let onTheWordOfARunAhead = 0;
  holds(100, ({ story, treeOf, rulesOf, isRed }, count) => {
    const passed = new Map();
    for (const step of story) {
      const run = finished(step, "gate");
      if (run && step.fact.result.status === "passed")
        passed.set(`${treeOf(run.commit)} ${run.gate.command}`, run);
      const merge = finished(step, "merge");
      if (!merge || step.fact.result.end !== "merged") continue;
      count();
      const tree = treeOf(merge.commit);
      const commands = ["build", `test ${rulesOf(step.tip)}`.trim(), "lint"];
      expect(commands.filter((command) => !passed.has(`${tree} ${command}`))).toEqual([]);
      expect(isRed(merge.commit)).toBe(false);
      if (passed.get(`${tree} build`).ahead) onTheWordOfARunAhead++;
    }
  });
  expect(onTheWordOfARunAhead).toBeGreaterThan(30);
});

test("a card pushes and lands its own work on the base, and none of the cards that it was gated with", () => {
  holds(200, ({ story, treeOf, main }, count) => {
    for (const step of story) {
      const sent = started(step, "publish") || started(step, "merge");
      if (!sent) continue;
      count();
      expect(main).toContain(step.after.base);
      expect(treeOf(sent.commit).filter((it) => !isOwn(step.after)(it))).toEqual(treeOf(step.after.base));
    }
  });
});

test("a card is blamed only for what its own work does to a green commit of the base", () => {
  const blames = new Set();
  holds(20, ({ story, treeOf, main, isRed, plan }, count) => {
    for (const step of story) {
      const { task } = started(step, "pass") || {};
      const { base, head, activity, gates } = step.after;
      // No gate here is flaky, unless it runs in a box that lacks the build.
      expect(gates.flaky).toEqual([]);
      expect([undefined, "merge", "error", "box"]).toContain(activity.wait?.cause);
      if (task?.role !== "repair" && task?.role !== "conflict") continue;
      count();
      blames.add(task.role);
      const landed = task.role === "repair" ? base : task.conflict.base;
      expect(main).toContain(landed);
      const present = [...treeOf(landed), ...treeOf(head).filter(isOwn(step.after))];
      const causes = (task.role === "repair" ? plan.clash : plan.conflict).filter(
        (pair) => pair.some(isOwn(step.after)) && pair.every((it) => present.includes(it)),
      );
      expect([causes.length > 0, isRed(landed)]).toEqual([true, false]);
    }
  });
  expect(blames.size).toBe(2);
});

test("a card that was red only together with one that never landed merges untouched", () => {
  const twoThatClash = {
    ...calm,
    cards: fc.constant(4),
    slots: fc.constant(4),
    clash: fc.constant([
      ["work-2", "work-3"],
      ["work-3", "work-4"],
      ["work-2", "work-4"],
    ]),
    mishaps: fc.constant(["stop"]),
  };
  holds(
    1,
    ({ story, jobs, treeOf, main }, count) => {
      for (const job of jobs.filter(({ merged }) => merged)) {
        const own = story.filter(({ after }) => after.id === job.id);
        const reds = own
          .map((step) => step.fact.result?.status === "failed" && finished(step, "gate"))
          .filter(Boolean);
        const landed = treeOf(main.at(-1));
        const rivals = ["work-2", "work-3", "work-4"].filter((it) => !isOwn(job)(it));
        if (!reds.some(({ ahead }) => ahead) || rivals.some((it) => treeOf(job.pull.landedOn).includes(it)))
          continue;
        count();
        expect(landed.filter(isOwn(job))).toEqual([`work-${job.card}`]);
        expect(job.gates.flaky).toEqual([]);
      }
    },
    worldsOf({ ...twoThatClash, mostMishaps: fc.constant(2) }, runs),
  );
});

test("every card that nobody stops lands, within the slots, and leaves the queue", () => {
  holds(100, ({ story, jobs, plan }, count) => {
    expect(jobs).toHaveLength(plan.cards);
    expect(Math.max(...story.map(({ slots }) => slots))).toBeLessThanOrEqual(plan.slots);
    expect(story.filter((step) => started(step, "gate") && !step.after.slot)).toEqual([]);
    for (const { id, activity, place, gates } of jobs) {
      count();
      const wasStopped = story.some(({ after, fact }) => after.id === id && fact.type === "stopped");
      expect([activity.outcome, place, gates.ahead]).toEqual([wasStopped ? "stopped" : "done", null, null]);
    }
  });
});

test("no new card takes the only slot from a job that is about to run its gates in its turn", () => {
  const holder = (gives) => ({
    ...{ id: "a", project: "shop", holdsSlot: false, holdsTurn: "merge:main", wants: null },
    place: { turn: "merge:main", since: 1, assumes: null, gives },
  });
  const forecast = { job: "a", card: 1, commit: "c", tree: "t", base: "b" };
  const waiter = (assumes, gives) => ({
    ...{ id: "b", project: "shop", holdsSlot: false, holdsTurn: null, wants: "merge:main" },
    place: { turn: "merge:main", since: 2, assumes, gives },
  });
  const free = (...line) => allocate(line, 1, new Set()).free;
  expect([
    free(holder("soon")),
    free(waiter(null, "soon")),
    free(holder(forecast), waiter(forecast, null)),
  ]).toEqual([0, 0, 0]);
  expect(free(holder(forecast), waiter(forecast, { ...forecast, job: "b", tree: "u" }))).toBe(1);
});

test("with no trouble, a card's gates run on its own work and at most once more", () => {
  holds(
    10,
    ({ story, jobs }, count) => {
      for (const { card } of jobs) {
        const all = testRuns(story, card);
        expect(all.length).toBeLessThanOrEqual(2);
        if (all.some(({ after }) => after.open.effect.ahead)) count();
      }
    },
    worldsOf(calm, runs / 4),
  );
});

test("when a card leaves the queue, only those behind it run again", () => {
  const oneStop = {
    ...calm,
    cards: fc.constant(6),
    slots: fc.constant(6),
    mishaps: fc.constant(["stop"]),
    mostMishaps: fc.constant(1),
  };
  holds(
    3,
    ({ story, jobs }, count) => {
      const left = story.find(({ fact }) => fact.type === "stopped")?.before.place.since ?? Infinity;
      for (const { card } of jobs) {
        const isCutShort = story.some(
          ({ after, fact }) => after.card === card && fact.type === "forecast_withdrawn",
        );
        if (!isCutShort && testRuns(story, card).length <= 2) continue;
        count();
        expect(
          story.find(({ after }) => after.card === card && after.place).after.place.since,
        ).toBeGreaterThan(left);
      }
    },
    worldsOf(oneStop, runs / 4),
  );
});
