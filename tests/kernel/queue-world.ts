import { isCutShort } from "../../core/contracts/jobs/job.ts";
import { commitOf } from "../../core/contracts/jobs/wait.ts";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { createJob } from "../../core/lifecycle/create.ts";
import { apply, liveBoxes, next } from "../../core/lifecycle/kernel.ts";
import { allocate } from "../../core/policy/board/scheduling.ts";
import { creation, nothingFound } from "./world.ts";

// Several jobs, the real kernel and the real scheduler, on one repository. A tree is a set of pieces, such as
// `work-3` and `fix-3` from card 3, or `push-1` from outside. What is red and what conflicts follows from the pieces alone.

const manifestOf = (rules, policy) =>
  loadManifest(
    JSON.stringify({
      merge_policy: policy,
      review_mode: "off",
      preflight: { enabled: false },
      validate: { build: "build", test: `test ${rules}`, lint: { command: "lint", parallel: true } },
    }),
  );

const union = (...trees) => [...new Set(trees.flat())].sort();
const cardOf = (piece) => (piece.startsWith("push") ? null : Number(piece.split("-")[1]));

/**
 * `plan` has the number of `cards` and `slots`, the `policy`, the pairs of pieces that `clash` in the tests or `conflict`
 * in git, the `ruleChanges` among the pieces, and the `mishaps` that may happen. `random(n)` gives a number below n.
 */
export function runQueue(plan, random) {
  const { cards, slots, policy = "auto", clash = [], conflict = [], ruleChanges = [], mishaps = [] } = plan;
  const trees = new Map([["start", []]]);
  const main = ["start"];
  const branches = new Map();
  const boxes = new Map();
  const jobs = [];
  /** Each fact, with the job before and after it, and the tip of main before it. */
  const story = [];
  let [now, pushes, budget] = [0, 0, plan.mostMishaps ?? 4];

  const tip = () => main.at(-1);
  const commit = (tree) => {
    trees.set(`commit${trees.size}`, tree);
    return `commit${trees.size - 1}`;
  };
  const rulesOf = (id) =>
    trees
      .get(id)
      .filter((piece) => ruleChanges.includes(piece))
      .join("+");
  const uncured = (pairs, tree, cure) =>
    pairs.filter((pair) => pair.every((it) => tree.includes(it) && !tree.includes(`${cure}-${cardOf(it)}`)));
  const isRed = (id) => uncured(clash, trees.get(id), "fix").length > 0;
  const fingerprint = (base, head, manifest) =>
    JSON.stringify([trees.get(base), trees.get(head), manifest.validate]);
  const newRules = (job, base) => {
    const { validate } = manifestOf(rulesOf(base), policy).manifest;
    return validate.test.command === job.pin.manifest.validate.test.command ? undefined : { validate };
  };

  function merged(head, other) {
    const tree = union(trees.get(head), trees.get(other));
    if (uncured(conflict, tree, "resolved").length > 0) return { marked: commit(tree) };
    return { head: tree.length === trees.get(head).length ? head : commit(tree) };
  }

  const results = {
    pin() {
      const { followsTags: _, ...loaded } = manifestOf(rulesOf(tip()), policy);
      return {
        end: "pinned",
        pin: { ...loaded, baseBranch: "main" },
        base: tip(),
        criteria: [],
        ticketHash: "t",
      };
    },
    pass(job, { task, commit: from }) {
      const piece = { implement: "work", repair: "fix", conflict: "resolved", adjust: `more${job.seq}` }[
        task.role
      ];
      return {
        end: "finished",
        head: commit(union(trees.get(from), `${piece}-${job.card}`)),
        costUsd: 0,
        turns: 1,
      };
    },
    inspect: ({ base, head, pin }) => ({
      ...{ base, commit: head, files: 1, lines: 1, changedTests: 0, ...nothingFound },
      ...{ tree: trees.get(head).join(), fingerprint: fingerprint(base, head, pin.manifest) },
    }),
    combine(job, { on }) {
      if (rulesOf(on.base) !== rulesOf(on.commit)) return { end: "other_rules" };
      const { head } = merged(job.head, on.commit);
      if (!head) return { end: "conflict" };
      const rules = newRules(job, on.base);
      return {
        ...{
          end: "combined",
          commit: head,
          tree: trees.get(head).join(),
          components: [],
          changedTests: 0,
          rules,
        },
        fingerprint: fingerprint(on.commit, head, { ...job.pin.manifest, ...rules }),
      };
    },
    gate(_, { box, commit, gate }) {
      if (gate.name === "build") boxes.set(box, commit);
      const fails = gate.name === "test" && (isRed(commit) || boxes.get(box) !== commit);
      return { end: "ran", status: fails ? "failed" : "passed", detail: "" };
    },
    sync(job, { withBase }) {
      const { head, marked } = withBase ? merged(job.head, tip()) : job;
      const { seenTip } = job.pull;
      if (marked) {
        const found = {
          parents: [job.head, tip()],
          base: tip(),
          seenTip,
          marked,
          paths: ["a"],
          unmarked: [],
        };
        return { end: "conflict", head: job.head, seenTip, conflict: found };
      }
      const base = withBase ? tip() : job.base;
      const forge = { head, baseTip: tip(), branchTip: branches.get(job.id) ?? null, policyNow: policy };
      return {
        ...{ end: "synced", base, byPerson: false, rules: base === tip() ? newRules(job, base) : undefined },
        forge: { ...forge, checks: { state: "passed", message: "" }, changesRequestedBy: [] },
      };
    },
    publish(job, { commit }) {
      branches.set(job.id, commit);
      return { end: "published", number: job.card, url: null };
    },
    merge(_, { commit: head, base }) {
      if (base !== tip()) return { end: "moved" };
      main.push(commit(trees.get(head)));
      return { end: "merged", landing: { commit: tip(), sameTree: true } };
    },
    clean_up: () => ({}),
  };

  function record(index, happening, at = tip()) {
    const [before, fact] = [jobs[index], { ...happening, at: ++now }];
    jobs[index] = JSON.parse(JSON.stringify(apply(before, fact)));
    for (const box of liveBoxes(before)) if (!liveBoxes(jobs[index]).includes(box)) boxes.delete(box);
    story.push({ before, fact, after: jobs[index], tip: at, slots: jobs.filter(({ slot }) => slot).length });
  }

  function schedule() {
    const contenders = jobs
      .filter(({ slot, turn, activity }) => !activity.outcome && (slot || turn || activity.wants))
      .toSorted((a, b) => a.updatedAt - b.updatedAt)
      .map(({ id, project, slot, turn, activity, place }) => ({
        ...{ id, project, place },
        ...{ holdsSlot: slot, holdsTurn: turn, wants: activity.wants ?? null },
      }));
    let { allotments, free } = allocate(
      contenders,
      slots,
      new Set(jobs.flatMap((job) => (job.merged ? job.id : []))),
    );
    for (const { to, fact } of allotments)
      record(
        jobs.findIndex(({ id }) => id === to.id),
        fact,
      );
    for (; free > 0 && jobs.length < cards; free--)
      jobs.push(createJob({ ...creation, at: ++now, id: `job${jobs.length + 1}`, card: jobs.length + 1 }));
  }

  function step(index) {
    const job = jobs[index];
    const { wait, sleep, effect } = job.activity;
    if (wait) {
      // People approve in the morning, when all the cards are ready.
      const isNight =
        jobs.length < cards || jobs.some(({ pull, activity }) => !pull.opened && !activity.outcome);
      if (wait.cause === "merge" && isNight) return;
      const option = wait.options[0];
      const answer = { jobId: job.id, waitId: wait.id, option: option.key, commit: commitOf(wait, option) };
      return record(index, { type: "answered", answer: { ...answer, person: "someone", input: {} } });
    }
    if (sleep) {
      now = Math.max(now, sleep.until);
      return record(index, { type: "elapsed" });
    }
    if (!job.open) return record(index, { type: "started", name: next(job).do.name, stage: job.stage });
    const { key, launched } = job.open;
    if (isCutShort(job)) return record(index, { type: "abandoned", key });
    if ("box" in effect && !launched) return record(index, { type: "launched", key });
    // Gates are slow, so that a queue forms.
    if (effect.kind === "gate" && random(15) > 0) return;
    const at = tip();
    record(
      index,
      { type: "finished", key, kind: effect.kind, result: results[effect.kind](job, effect) },
      at,
    );
  }

  function mishap(kind, index) {
    const { open, place, activity } = jobs[index];
    if (!place || jobs.filter((job) => job.gates.ahead).length === 0) return false;
    if (kind === "stop") record(index, { type: "stopped", person: "someone" });
    else if (kind === "message")
      record(index, { type: "told", person: "someone", via: "factory", what: "message" });
    else if (kind === "push") {
      const pushed = commit(union(trees.get(tip()), `push-${++pushes}`));
      if (!isRed(pushed) && uncured(conflict, trees.get(pushed), "resolved").length === 0) main.push(pushed);
    } else if (!open || !activity.effect) return false;
    else if (kind === "outage")
      record(index, { type: "failed", key: open.key, reason: "r", transient: random(2) === 0 });
    else if (open.launched)
      record(index, { type: "finished", key: open.key, kind: "gate", result: { end: "lost" } });
    return true;
  }

  for (let moves = 0; moves < 100_000; moves++) {
    const movable = [...jobs.keys()].filter(
      (index) => !jobs[index].activity.outcome && !jobs[index].activity.wants,
    );
    // The scheduler may be late, as it is in a worker.
    if (movable.length === 0 || random(3) === 0) {
      const before = [story.length, jobs.length].join();
      schedule();
      if (movable.length === 0 && [story.length, jobs.length].join() === before) break;
    } else if (budget > 0 && mishaps.length > 0 && random(20) === 0) {
      if (mishap(mishaps[random(mishaps.length)], random(jobs.length))) budget--;
    } else step(movable[random(movable.length)]);
  }
  return { plan, jobs, story, main, treeOf: (id) => trees.get(id), isRed, rulesOf };
}
