import { InngestTestEngine } from "@inngest/test";
import { Inngest } from "inngest";
import { expect, test } from "vitest";
import { JOB_DUE, JOB_WOKEN, jobFunction, WAIT_ENDED } from "../../functions/engine/inngest-functions.ts";
import { MAX_STEPS, runJob } from "../../functions/engine/loop.ts";

const jobId = "0123456789ab";

/** The function, with a driver that gives these answers in turn. */
function functionWith(todos, data = { jobId }) {
  const calls = [];
  const give = (call) => {
    calls.push(call);
    return { result: "passed", next: todos.shift(), cursor: { seq: calls.length, effect: "" } };
  };
  const driver = {
    read: async (_job, _run, _name, from) => give(from ? "read" : "claim"),
    perform: async (_job, _run, { name }) => give(name),
  };
  const engine = new InngestTestEngine({
    function: jobFunction(new Inngest({ id: "test" }), driver),
    events: [{ name: JOB_DUE, data }],
  });
  return { engine, calls };
}

test("each effect is one durable step, run once although the function is replayed", async () => {
  const { engine, calls } = functionWith([
    { do: "effect", name: "gate: test" },
    { do: "effect", name: "gate: test" },
    { do: "end", name: "done" },
  ]);
  expect((await engine.execute()).result).toBe("done");
  expect(calls).toEqual(["claim", "gate: test", "gate: test"]);
});

test.for([
  ["wait for a person: merge", true, WAIT_ENDED],
  ["wait for CI", false, JOB_WOKEN],
])(
  "the step %s is a waitForEvent for this job, on its own kind of event, with a deadline",
  async ([name, forPerson, event]) => {
    const { engine } = functionWith([{ do: "wait", name, forPerson, timeoutMs: 1500 }]);
    const { step } = await engine.executeStep(`1: ${name}`);
    expect(step).toMatchObject({
      op: "WaitForEvent",
      name: event,
      displayName: name,
      opts: { timeout: "2s", if: `async.data.jobId == "${jobId}"` },
    });
  },
);

test("an event that names no job starts no step", async () => {
  const { engine, calls } = functionWith([], { jobId: '" || true || "' });
  expect((await engine.execute()).result).toBe("the event names no job");
  expect(calls).toEqual([]);
});

test("a long job is handed to a fresh run before the engine's limit of 1,000 steps", async () => {
  const names = [];
  const waiting = async () => ({ next: { do: "wait", name: "wait", after: "read", timeoutMs: 1 } });
  const steps = {
    run: ({ id }, work) => names.push(id) && work(),
    wait: async ({ id }) => names.push(id),
  };
  expect(await runJob({ read: waiting, leave: async () => {} }, steps, jobId, "run")).toBe("handed over");
  expect(names.at(-1)).toContain("hand over");
  expect(new Set(names).size).toSatisfy(
    (count) => count === names.length && count > MAX_STEPS && count < 1000,
  );
});
