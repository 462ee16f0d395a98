import { describe, expect, test } from "vitest";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { checkMove } from "../../core/lifecycle/card-table.ts";
import { createJob } from "../../core/lifecycle/create.ts";
import { apply, next } from "../../core/lifecycle/kernel.ts";
import { gatesFor } from "../../core/policy/gates/floor.ts";
import { mergeHolds } from "../../core/policy/merging/conditions.ts";
import { chainOf } from "../../core/policy/releases/chain.ts";
import { creation, nothingFound } from "./world.ts";

const pinOf = (rules) => ({
  ...loadManifest(JSON.stringify({ validate: { test: "t" }, ...rules })),
  baseBranch: "main",
});

describe("an automatic merge", () => {
  function mergeable() {
    const job = createJob(creation);
    job.pin = pinOf({ merge_policy: "auto", test_inventory: "list", require_failing_test: true });
    job.ticket.criteria = ["one", "two"];
    job.change.inspected = {
      base: "base",
      commit: "head",
      files: 1,
      lines: 1,
      changedTests: 1,
      ...nothingFound,
    };
    job.gates.validation = {
      commit: "head",
      gates: [{ name: "test", status: "passed" }],
      missingTests: [],
      failsOnBase: true,
    };
    job.change.review = {
      commit: "head",
      verdict: { verdict: "approve", criteria: [{ passed: true }, { passed: true }] },
    };
    job.pull.forge = { head: "head", policyNow: "auto", checks: { state: "passed" }, changesRequestedBy: [] };
    return { ...job, baseBranch: "main", base: "base", head: "head" };
  }

  test("goes ahead when every condition holds", () => expect(mergeHolds(mergeable())).toEqual([]));

  test.each([
    ["pin.manifest.merge_policy", "human", "merge_policy is human"],
    ["pull.forge.policyNow", "unreadable", "is now unreadable"],
    ["gates.validation.gates.0.status", "failed", "gates have not passed"],
    ["gates.validation.gates", [], "gates have not passed"],
    ["change.inspected.base", "older", "gates have not passed"],
    ["change.review.commit", "older", "did not finish"],
    ["change.review.verdict.verdict", "reject", "rejected"],
    ["change.review.verdict.criteria", [{ passed: true }], "did not pass 1 of 2"],
    ["pull.forge.checks", { state: "pending", message: "build never appeared" }, "never appeared"],
    ["gates.validation.missingTests", "unreadable", "could not be read"],
    ["gates.validation.failsOnBase", null, "require_failing_test"],
    ["change.inspected.secrets", ["a token in a"], "secret scan"],
    ["pull.forge.changesRequestedBy", ["someone"], "asked for by: someone"],
    ["pull.adjustedBy", "someone", "asked for by: someone"],
  ])("is held by %s being %j, and by that alone", (path, value, reason) => {
    const job = mergeable();
    const keys = path.split(".");
    keys.slice(0, -1).reduce((part, key) => part[key], job)[keys.at(-1)] = value;
    expect(mergeHolds(job)).toEqual([expect.stringContaining(reason)]);
  });
});

describe("a pass that does not run its course", () => {
  function afterPasses(...ends) {
    let job = createJob(creation);
    const tell = (fact) => (job = apply(job, { at: job.updatedAt + 1, ...fact }));
    function perform(kind, result) {
      if (job.activity.sleep) tell({ type: "elapsed", at: job.activity.sleep.until });
      if (job.activity.wants) tell({ type: "granted", resource: job.activity.wants });
      tell({ type: "started" });
      tell({ type: "finished", key: job.open.key, kind, result });
    }
    perform("pin", {
      end: "pinned",
      pin: pinOf({ preflight: { enabled: false }, recovery_max_attempts: 0 }),
      base: "base",
      criteria: [],
    });
    for (const end of ends) perform("pass", { head: null, costUsd: 0, turns: 1, reason: "r", ...end });
    return job;
  }

  test("waits out any number of usage limits, without its slot", () => {
    const job = afterPasses(
      ...[1, 2, 3, 4, 5].map((hour) => ({ end: "limited", resetsAt: hour * 3_600_000 })),
    );
    expect(next(job).pause.until).toBe(5 * 3_600_000);
    expect(job.slot).toBe(false);
  });

  test("asks after twelve limits in a row that had no end and no progress", () => {
    const limits = (count) => Array(count).fill({ end: "limited", resetsAt: null, untimed: true, turns: 0 });
    expect(next(afterPasses(...limits(12))).wait.cause).toBe("model");
    const progress = { ...limits(1)[0], turns: 1 };
    expect(afterPasses(...limits(11), progress, ...limits(11)).activity.sleep.cause).toBe("usage_limit");
  });

  test("asks for memory if its box ran out, with its work kept and no attempt used", () => {
    const {
      head,
      attempts,
      activity: { wait },
    } = afterPasses({ end: "box_failed", followUp: "memory", head: "so-far" });
    expect([head, attempts.recovery, wait.cause]).toEqual(["so-far", 0, "memory"]);
    expect(wait.options.map(({ key }) => key)).toEqual(["resume", "skip"]);
    expect(wait.message).toContain("project set shop --memory-mb N");
  });

  test("is tried again through an outage, and then asks", () => {
    expect(next(afterPasses(...Array(3).fill({ end: "outage" }))).pause.name).toBe("wait to retry");
    expect(next(afterPasses(...Array(4).fill({ end: "outage" }))).wait.cause).toBe("model");
  });

  test("keeps what a silent agent had done", () => {
    expect(afterPasses({ end: "unfinished", head: "so-far" })).toMatchObject({
      head: "so-far",
      activity: { wait: { cause: "unfinished" } },
    });
  });
});

test("a person moves cards only between Backlog and To do", () => {
  expect(() => checkMove("person", "backlog", "todo")).not.toThrow();
  expect(() => checkMove("person", "backlog", "done")).toThrow("from Backlog to Done");
  expect(() => checkMove("person", "in_progress", "todo")).toThrow("from In progress to To do");
});

test.each([
  [["staging"], undefined, { before: ["staging"], production: null }],
  [["prod"], undefined, { before: [], production: "prod" }],
  [["prod", "staging"], undefined, { before: ["staging"], production: "prod" }],
  [["a", "b", "c"], ["c", "a", "b"], { before: ["c", "a"], production: "b" }],
])("environments %j with promote %j make the right chain", (names, promote, chain) => {
  const environments = Object.fromEntries(names.map((name) => [name, { deploy_ref: name }]));
  expect(chainOf(pinOf({ environments, promote }).manifest)).toEqual(chain);
});

test("a project's gate that is called like a component's does not stand in for it", () => {
  const { manifest } = pinOf({
    validate: { "api/test": "own" },
    components: { api: { path: "api", validate: { test: "its" } } },
  });
  expect(gatesFor(manifest, ["api"])).toMatchObject([
    { name: "api/test", command: "own" },
    { name: "api/test (2)", command: "its" },
  ]);
});
