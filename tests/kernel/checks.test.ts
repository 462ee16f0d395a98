import { expect, test } from "vitest";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { createJob } from "../../core/lifecycle/create.ts";
import { apply, next } from "../../core/lifecycle/kernel.ts";
import { judgeChecks, named } from "../../core/policy/merging/checks.ts";
import { creation, nothingFound } from "./world.ts";

const MINUTE = 60_000;
const SETTLE_MS = 30_000;

const judged = (states, required = [], more = {}) => {
  const checks = Object.entries(states).map(([name, state]) => ({ name, state, log: null }));
  return judgeChecks({ checks, required: required.map(named), underWay: [], ...more }, [], SETTLE_MS);
};

test.each([
  [{}, [], {}, "passed"],
  [{ a: "passed", b: "failed" }, ["a"], {}, "passed"],
  [{ a: "passed", b: "failed" }, [], {}, "failed"],
  [{ a: "passed", b: "pending" }, [], {}, "pending"],
  [{ a: "passed" }, ["a", "b"], {}, "pending"],
  [{ a: "passed" }, [], { underWay: ["CI"] }, "pending"],
  [{ a: "passed" }, ["a"], { underWay: ["CI"] }, "passed"],
  [{ a: "passed" }, [], { blindSpot: "hidden" }, "unreadable"],
  [{ a: "passed" }, ["a"], { blindSpot: "hidden" }, "passed"],
])("checks %j, with %j required and %j, are %s", (states, required, more, state) => {
  expect(judged(states, required, more).state).toBe(state);
});

/** Takes a job under `merge_policy: auto` as far as it gets while the forge keeps showing these checks. */
function facing(checks) {
  const rules = "validate: {test: t}\nmerge_policy: auto\nreview_mode: off\npreflight: {enabled: false}";
  const view = (job) => ({
    head: "head",
    baseTip: "base",
    branchTip: job.pull.seenTip,
    policyNow: "auto",
    changesRequestedBy: [],
  });
  const results = (job) => ({
    pin: {
      end: "pinned",
      pin: { ...loadManifest(rules), baseBranch: "main" },
      base: "base",
      criteria: [],
      ticketHash: "t",
    },
    pass: { end: "finished", head: "head", costUsd: 0, turns: 1 },
    inspect: { base: "base", commit: "head", files: 1, lines: 1, changedTests: 0, ...nothingFound },
    gate: { end: "ran", status: "passed", detail: "" },
    sync: {
      end: "synced",
      base: "base",
      forge: { ...view(job), checks: job.pull.seenTip ? checks : { state: "pending", message: "" } },
    },
    publish: { end: "published", number: 1, url: null },
  });
  let job = createJob(creation);
  while (!job.activity.wait && next(job).do?.kind !== "merge") {
    const at = job.activity.sleep?.until ?? job.updatedAt;
    const { key, effect } = job.open ?? {};
    const fact =
      (job.activity.sleep && { type: "elapsed" }) ||
      (job.activity.wants && { type: "granted", resource: job.activity.wants }) ||
      (effect
        ? { type: "finished", key, kind: effect.kind, result: results(job)[effect.kind] }
        : { type: "started" });
    job = apply(job, { at, ...fact });
  }
  return job;
}

test("an expected check that never appears is not green, and after 10 minutes a person decides", () => {
  const {
    activity: { wait },
    pull,
  } = facing(judged({ lint: "passed" }, ["lint", "test"]));
  expect(wait).toMatchObject({
    cause: "ci",
    since: 10 * MINUTE,
    message: expect.stringContaining("have not appeared: test"),
  });
  expect(wait.options.map(({ key }) => key)).toEqual(["resume", "adjust", "merge", "skip"]);
  expect(pull.opened.holds).toEqual(["expected checks have not appeared: test"]);
});

test("a check that never ends goes to a person after two hours", () => {
  expect(facing(judged({ test: "pending" })).activity.wait).toMatchObject({
    cause: "ci",
    since: 120 * MINUTE,
  });
});

test("where no check is required, late ones get time to appear, and otherwise none is waited for", () => {
  expect(facing(judged({}))).toMatchObject({ activity: { effect: { kind: "merge" } }, updatedAt: SETTLE_MS });
  expect(facing(judged({ test: "passed" }, ["test"]))).toMatchObject({
    activity: { effect: { kind: "merge" } },
    updatedAt: 0,
  });
});
