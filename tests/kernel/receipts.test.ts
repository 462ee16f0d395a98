import { expect, test } from "vitest";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { authorship, namedIn } from "../../core/receipts/authorship.ts";
import { landingIn } from "../../core/receipts/journal.ts";
import { mergeRecord } from "../../core/receipts/merge.ts";
import { mergeStory } from "../../core/receipts/merge-story.ts";

// These are the cases that need a forge, a model or bad luck. tests/trust/receipts.test.ts has those that do not.

const step = (kind, result, name = kind, history = null) => [
  [{ type: "started", name }],
  [{ type: "finished", kind, result }, history],
];
const pin = { ...loadManifest("validate: {test: make test, lint: make lint}"), baseBranch: "main" };
const pinned = (ticketHash = "a") => step("pin", { end: "pinned", pin, base: "base", ticketHash });
const inspected = step("inspect", { base: "base", commit: "head", components: [] });
const gate = (name, status, end = "ran") => step("gate", { end, status }, name);
const synced = (forge, more) =>
  step("sync", { end: "synced", base: "base", forge: { head: "head", ...forge }, ...more });
const landing = { commit: "landed", sameTree: true };
const atMerge = (approvedBy) => ({ atMerge: { commit: "head", approvedBy, conditions: [] } });
const byHand = step("sync", { end: "merged", landing });

function journalOf(...steps) {
  let key = 0;
  return [[{ type: "created", card: 7 }], ...steps.flat()].map(([fact, history = null], index) => {
    if (fact.type === "started") key = index + 1;
    return { seq: index + 1, fact: { ...fact, key, at: 0 }, history };
  });
}

function recordOf(steps, passes = []) {
  const journal = journalOf(pinned(), ...steps);
  const git = { parents: [], pushed: [], gated: null, manifest: null };
  return mergeRecord(
    { id: "job", journal, passes, merge: landingIn(journal), earlier: [] },
    git,
    (name) => name,
  );
}

test("a receipt names the checks that a person waived, and not what the forge said of them", () => {
  const checks = {
    state: "failed",
    message: "Walrus",
    red: [{ name: "e2e", log: "https://walrus" }],
    missing: ["scan"],
  };
  const record = recordOf([
    inspected,
    synced({ checks, approvedBy: ["reviewer"] }),
    [[{ type: "elapsed" }, { pause: { cause: "ci" } }]],
    [[{ type: "answered", answer: { person: "admin", option: "merge", commit: "head" } }, { pause: null }]],
    step("merge", { end: "merged", landing }, "merge", atMerge("admin")),
  ]);
  expect(record).toMatchObject({
    checks: { unmet: ["e2e", "scan"], waivedBy: "admin" },
    approvedOnForge: ["reviewer"],
  });
  expect(mergeStory(record).join()).toContain(
    "had NOT passed on head: failed (e2e, scan). admin waived them.",
  );
  expect(JSON.stringify(record)).not.toMatch(/walrus/i);
});

test("a merge is the queue's only if the factory queued the commit that was gated last", () => {
  const queued = step("merge", { end: "queued" });
  expect(recordOf([inspected, queued, byHand]).mergedBy).toBe("merge_queue");
  expect(recordOf([inspected, queued, inspected, byHand]).mergedBy).toBe("person");
});

test("a gate that never ran, was cut short or ran on another commit has not passed", () => {
  const results = (...steps) => recordOf([...steps, byHand]).gates.map(({ result }) => result);
  const green = [gate("gate: test", "passed"), gate("gate: lint", "passed")];
  expect(results(inspected, ...green, inspected, gate("gate on base: test", "passed"))).toEqual([
    "not_run",
    "not_run",
  ]);
  expect(results(inspected, gate("gate: test", "failed", "setup_failed"))).toEqual([
    "setup_failed",
    "not_run",
  ]);
  const [start, end] = gate("gate: lint", "failed");
  expect(results(inspected, green[0], [start, [{ type: "stopped" }], end])).toEqual(["passed", "not_run"]);
  expect(results()).toEqual([]);
});

test("a review keeps the commit that it read, and does not count for a rewritten ticket", () => {
  const review = step("pass", { end: "finished", review: { verdict: "reject", criteria: [] } }, "review");
  const later = step("inspect", { base: "base", commit: "later", components: [] });
  expect(recordOf([inspected, review, later, byHand]).review).toMatchObject({
    commit: "head",
    verdict: "reject",
  });
  expect(recordOf([inspected, review, pinned("b"), byHand]).review).toBeNull();
});

test("the cost is never given as whole while a pass's is unknown, and a model's name is no free text", () => {
  const plan = { harness: "claude_code", api: {} };
  const rows = [
    { key: 4, plan, usage: [{ model: "claude-opus-5[1m]" }, { model: "Feed the walrus" }] },
    { key: 6, plan, usage: [{ model: "gpt-5.5", costUsd: 0.25 }] },
  ];
  const paid = step("pass", { end: "finished", costUsd: 1.5 }, "implement");
  expect(recordOf([paid, byHand], rows.slice(0, 1))).toMatchObject({
    passes: [{ agent: "claude_code", models: ["claude-opus-5[1m]"], metered: true }],
    cost: { usd: 1.5 },
  });
  const lost = recordOf([paid, [[{ type: "started", name: "repair" }]], byHand], rows);
  expect(mergeStory(lost)).toContain("  Its cost is at least $1.75.");
});

const commit = (id, parents, mark = id) => ({ id, parents, mark });

test("both merges of one step are the card's, and the person's commit between them is not", () => {
  const named = namedIn(
    journalOf(
      pinned(),
      step("pass", { head: "work" }),
      synced({ head: "second", baseTip: "tip", branchTip: "pushed" }, { base: "tip", byPerson: true }),
    ),
  );
  const branch = [
    commit("second", ["first", "tip"]),
    commit("first", ["work", "pushed"]),
    commit("pushed", []),
    commit("work", []),
  ];
  expect(authorship({ card: 7, named, landed: branch, branch, sameTree: true })).toEqual({
    commits: ["second", "first", "work"],
    pushed: ["pushed"],
  });
});

test("once a rebased branch is gone, its copies are the card's only if nobody else touched it and the tree is the job's", () => {
  const landed = ["last", "copy"].map((id) => commit(id, [], "Work\n\nBeeverForge-Card: 7"));
  const commits = (sameTree, changedByPerson) =>
    authorship({ card: 7, named: { ...namedIn([]), changedByPerson }, landed, branch: [], sameTree }).commits;
  expect([commits(true, false), commits(true, true), commits(false, false)]).toEqual([
    ["last", "copy"],
    ["last"],
    [],
  ]);
});
