import { expect, test } from "vitest";
import { failedRequest } from "../../adapters/harness/failures.ts";
import { postgresTokenPool } from "../../adapters/token-pool/postgres.ts";
import { endOf } from "../../functions/passes/follow.ts";

/** Ends a pass that ran on the first of `names`, and tells which keys are then paused. */
async function end(names, report, { trouble = null, ending = { end: "exited", code: 1 }, api = {} } = {}) {
  const stored = names.map((name) => ({ name, value: "dummy", pausedUntil: null }));
  const pause = async (name, pausedUntil) =>
    Object.assign(
      stored.find((it) => it.name === name),
      { pausedUntil },
    );
  const vault = { all: async () => stored, pause };
  const agents = { implement: { credentials: ["KEY"] } };
  const result = await endOf(
    { tokenPool: postgresTokenPool({ vault }), agents },
    "implement",
    { credential: names[0], api },
    { report, ending, tail: "", secrets: [], seen: { requests: 0, trouble, halt: null } },
  );
  return { ...result, paused: stored.filter((it) => it.pausedUntil).map(({ name }) => name) };
}
const crashed = { end: "unfinished", reason: "It exited." };

test.each([
  ["the gateway", crashed, { trouble: { kind: "unauthorized", reason: "400", final: true, noCredit: true } }],
  ["the CLI", failedRequest(400, "Credit balance is too low"), { api: null }],
])("a key that %s finds empty gives way to the next, and the last is for a person", async (_, ...told) => {
  expect(await end(["KEY", "KEY_2"], ...told)).toMatchObject({ followUp: "again", paused: ["KEY"] });
  expect(await end(["KEY"], ...told)).toEqual({
    end: "unauthorized",
    reason: expect.stringContaining("Add credit"),
    paused: [],
  });
});

test("a limit is untimed only if the vendor gave no time, which a spend limit has in its words", async () => {
  const words =
    "You have reached your specified API usage limits. You will regain access on 2099-07-01 at 00:00 UTC.";
  expect(await end(["KEY"], failedRequest(400, `API Error: 400 ${words}`), { api: null })).toMatchObject({
    end: "limited",
    resetsAt: Date.UTC(2099, 6, 1),
    untimed: false,
  });
  const trouble = { kind: "limited", reason: "429", resetsAt: null, final: false };
  expect(await end(["KEY"], crashed, { trouble })).toMatchObject({ untimed: true, paused: ["KEY"] });
});

test.each([
  [400, "API Error: 400 You're out of extra usage. Add more at claude.ai/settings/usage and keep going."],
  [403, "403 You've reached your usage limit for this billing cycle. Your quota will be refreshed."],
  [429, "You have no credits remaining. Add credits to continue using the API."],
  [429, "Your project has reached its configured enforced spend limit."],
])("without the gateway, a CLI's %i %j hands the pass to the next key", async (status, words) => {
  expect(await end(["KEY", "KEY_2"], failedRequest(status, words), { api: null })).toMatchObject({
    end: status === 429 ? "unauthorized" : "limited",
    followUp: "again",
    paused: ["KEY"],
  });
});

test("a box that ran out of memory is to blame, unless the agent finished all the same", async () => {
  const ending = { end: "exited", code: 137, outOfMemory: true };
  expect(await end(["KEY"], crashed, { ending })).toMatchObject({ end: "box_failed", followUp: "memory" });
  expect(await end(["KEY"], { end: "finished" }, { ending })).toMatchObject({ end: "finished" });
});
