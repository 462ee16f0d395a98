import { expect, onTestFinished, test } from "vitest";
import { Refusal } from "../../core/contracts/refusal.ts";
import { openDatabase } from "../../db/connect.ts";
import { addWork, findWork } from "../../db/work/queue.ts";
import { createRunner } from "../../functions/work/runner.ts";
import { newDatabase } from "../support/database.ts";
import { eventually } from "../support/waiting.ts";

const outage = () => new Refusal("unavailable", "It is down.", "Wait.");

/** Each runner has connections of its own, as a process does. */
async function queue() {
  const url = await newDatabase();
  async function connect() {
    const database = await openDatabase(url, "db/migrations");
    onTestFinished(database.close);
    return database;
  }
  const { db } = await connect();
  return {
    db,
    add: (key, more) => addWork(db, "ask", { key, ...more }),
    gone: (id) => eventually(async () => !(await findWork(db, id))),
    async runner(handling, offer) {
      const database = await connect();
      const runner = createRunner({ ...database, warn() {} }, { ask: { backOffMs: () => 10, ...handling } });
      runner.start(offer);
      onTestFinished(runner.close);
      return { ...runner, die: database.close };
    },
  };
}

function gate() {
  let open = null;
  return { opened: new Promise((resolve) => (open = resolve)), open };
}

test("two runners do each row once, and none whose transaction was rolled back", async () => {
  const { db, add, gone, runner } = await queue();
  const done = [];
  const run = async ({ key }) => void done.push(key);
  await Promise.all([runner({ run }), runner({ run })]);
  await db
    .transaction((tx) => addWork(tx, "ask", { key: "undone" }).then(() => tx.rollback()))
    .catch(() => {});
  const keys = Array.from({ length: 30 }, (_, index) => `row ${index}`);
  for (const id of await Promise.all(keys.map((key) => add(key)))) await gone(id);
  expect(done.sort()).toEqual(keys.sort());
});

test("work that is added again while it runs hears of that, and runs once more with the newer input", async () => {
  const { add, gone, runner } = await queue();
  const inputs = [];
  await runner({
    async run({ input, renewed }) {
      if (inputs.push(input) === 1) await eventually(() => renewed.aborted);
    },
  });
  const id = await add("same", { input: "first" });
  await eventually(() => inputs.length > 0);
  await add("same", { input: "second" });
  await gone(id);
  expect(inputs).toEqual(["first", "second"]);
});

test.for([
  ["an outage", outage, 3],
  ["any other error", () => new Error("A fault"), 1],
])("%s is given up after its tries, with the outcome kept", async ([, error, tries]) => {
  const { db, add, runner } = await queue();
  let ran = 0;
  await runner({
    async run() {
      ran++;
      throw error();
    },
    giveUp: { tries: 3, with: async () => ({ problem: "given up" }) },
  });
  const id = await add("failing");
  await eventually(async () => (await findWork(db, id)).dueAt === null);
  expect([ran, (await findWork(db, id)).problem]).toEqual([tries, "given up"]);
});

test("a lane runs one row at a time and in order, and holds up no other lane", async () => {
  const { add, gone, runner } = await queue();
  const [slow, began] = [gate(), []];
  const ids = [await add("a1"), await add("a2"), await add("a3"), await add("b1")];
  const run = async ({ key }) => void (began.push(key) && key === "a1" && (await slow.opened));
  await runner({ run, limit: 1, lane: (key) => key[0] });
  await gone(ids[3]);
  await eventually(() => began.includes("a1"));
  expect(began.toSorted()).toEqual(["a1", "b1"]);
  slow.open();
  await gone(ids[2]);
  expect(began.slice(2)).toEqual(["a2", "a3"]);
});

test("the row of a runner that has died goes to another, with that try counted", async () => {
  const { add, gone, runner } = await queue();
  const [never, tries] = [gate(), []];
  const first = await runner({
    run: (work) => tries.push(work.tries) && never.opened,
    outlastsShutdown: true,
  });
  const id = await add("orphan");
  await eventually(() => tries.length > 0);
  await runner({ run: async (work) => void tries.push(work.tries) });
  await first.die();
  await gone(id);
  expect(tries).toEqual([1, 2]);
});

test("a row that is not due waits, unless it is hurried", async () => {
  const { add, gone, runner } = await queue();
  const done = [];
  const { hurry } = await runner({ run: async ({ key, hurried }) => void done.push([key, hurried]) });
  const later = await add("later", { at: Date.now() + 3_600_000 });
  await gone(await add("now"));
  hurry("ask", "later");
  await gone(later);
  expect(done).toEqual([
    ["now", false],
    ["later", true],
  ]);
});

test("work that the engine takes and never runs is done all the same", async () => {
  const { add, gone, runner } = await queue();
  const seen = [];
  await runner(
    { title: "Ask", run: async () => void seen.push("ran") },
    async () => void seen.push("offered"),
  );
  await gone(await add("lost"));
  expect(seen).toEqual(["offered", "ran"]);
});

test("work that has ended its process again and again is given up without another try", async () => {
  const { db, add, runner } = await queue();
  const id = await add("deadly");
  await db.execute("update beeverforge.work set tries = 4");
  const ran = [];
  await runner({
    run: async () => void ran.push("ran"),
    giveUp: { tries: 1, with: async (_, error) => ({ problem: error.message }) },
  });
  await eventually(async () => (await findWork(db, id)).dueAt === null);
  expect([ran, (await findWork(db, id)).problem]).toEqual([[], expect.stringContaining("has given up")]);
});
