import fc from "fast-check";
import { expect, test } from "vitest";
import { historyOf } from "../../actions/views/history.ts";
import { traitsOf } from "../../core/contracts/jobs/causes.ts";
import { mismatchOf } from "../../core/lifecycle/answers.ts";
import { historyEntry } from "../../core/lifecycle/history.ts";
import { recoveredHistory } from "../../core/lifecycle/recovered-history.ts";
import { upgrade } from "../../core/lifecycle/upgrade.ts";
import { unversioned, withoutPlace, withoutSideBranch, withoutThread } from "./earlier-shapes.ts";
import { choices, creation, live, manifests } from "./world.ts";

const lives = fc.sample(fc.tuple(manifests, choices), { seed: 11, numRuns: 80 }).map((it) => live(...it));
const stored = (value) => JSON.parse(JSON.stringify(value));
const shown = (life, entryOf) =>
  historyOf(life.map((step) => ({ seq: step.after.seq, fact: step.fact, history: entryOf(step) })));
const asItHappened = (life) => shown(life, ({ before, fact, after }) => historyEntry(before, fact, after));
const merged = lives.filter((life) => asItHappened(life).atMerge);

test("a job of an earlier version is upgraded to the job that it was, whatever it was doing", () => {
  const isNewer = ({ fact }) =>
    ["told", "taken"].includes(fact.type) ||
    fact.result?.report ||
    (fact.kind === "publish" && fact.result.end === "refused") ||
    fact.result?.pin?.manifest.plan_approval === "always";
  const jobs = lives
    .flatMap((life) => (life.some(isNewer) ? life.slice(0, life.findIndex(isNewer)) : life))
    .map(({ after }) => stored(after));
  // No earlier version knew these three.
  const known = ({ thread: _, ...job }) => ({
    ...job,
    assignment: { ...job.assignment, planning: null },
    place: job.place && { ...job.place, since: null },
  });
  for (const job of jobs) {
    const second = withoutSideBranch(withoutPlace(job));
    for (const old of [withoutPlace(job), second, withoutThread(second), unversioned(withoutThread(second))])
      expect(known(stored(upgrade(stored(old), creation, [])))).toEqual(known(job));
  }
  expect(new Set(jobs.flatMap(({ activity }) => Object.keys(activity))).size).toBe(5);
  expect(jobs.some(({ stage }) => stage === "prove")).toBe(true);
});

test("a job does one thing at a time, and a wait offers only what the table of causes allows", () => {
  for (const { after } of lives.flat()) {
    expect(Object.values(after.activity).filter(Boolean)).toHaveLength(1);
    const { cause, options = [] } = after.activity.wait ?? {};
    for (const { key } of options) expect(traitsOf(cause).options).toContain(key);
  }
});

test("an old card gets the reasons that it merged for", () => {
  expect(merged.length).toBeGreaterThan(10);
  for (const life of merged) {
    const history = recoveredHistory(
      life.at(-1).after,
      creation,
      life.map(({ fact }) => fact),
    );
    const { conditions, ...atMerge } = asItHappened(life).atMerge;
    // No version without histories looked for caveats or side branches.
    const later = ["The agent gave no caveat", "The base branch is the project's"];
    const checked = conditions.filter(({ name, hold }) => hold || !later.includes(name));
    expect(shown(life, ({ after }) => history.get(after.seq)).atMerge).toEqual({
      ...atMerge,
      conditions: checked,
    });
  }
});

test("an old card that today's kernel would have taken elsewhere still shows its approval, and the answer", () => {
  const approved = merged.filter((life) => asItHappened(life).atMerge.approvedBy);
  expect(approved.length).toBeGreaterThan(3);
  for (const life of approved) {
    const job = { ...life.at(-1).after, head: "what another kernel arrived at" };
    // A journal holds only the answers whose seals were found to fit.
    const facts = life.map(({ before, fact }) =>
      fact.answer && mismatchOf(before, fact.answer) ? { type: "queued" } : fact,
    );
    const history = recoveredHistory(job, creation, facts);
    const { atMerge, pauses } = shown(life, ({ after }) => history.get(after.seq));
    const { commit, approvedBy } = asItHappened(life).atMerge;
    expect(atMerge).toMatchObject({ commit, approvedBy });
    expect(pauses).toContainEqual(
      expect.objectContaining({ forPerson: true, answer: expect.objectContaining({ label: "merge" }) }),
    );
  }
});
