import type { Change, ForgeView, PreviewRound, Review, Validation } from "../../contracts/jobs/evidence.ts";
import type { PinnedJob } from "../../contracts/jobs/job.ts";
import type { Manifest } from "../../contracts/projects/manifest.ts";
import { baselineObjection, baseTestsObjection } from "../gates/base-tests.ts";
import { gatesFor } from "../gates/floor.ts";
import { pagesObjection, startObjection } from "../pages/findings.ts";

/** Evidence about another commit is no evidence. */
interface Evidence {
  job: PinnedJob;
  change: Change | null;
  validation: Validation | null;
  preview: PreviewRound | null;
  review: Review | null;
  forge: ForgeView | null;
}

export function evidenceOf(job: PinnedJob): Evidence {
  const { head, gates, pull } = job;
  const { inspected: change, review } = job.change;
  const validation = gates.validation?.commit === head ? gates.validation : null;
  return {
    job,
    change: change?.commit === head && change.base === job.base ? change : null,
    validation,
    preview: validation?.preview?.base === job.base ? validation.preview : null,
    review: review?.commit === head ? review : null,
    forge: pull.forge?.head === head ? pull.forge : null,
  };
}

/** A `test` gate and every blocking gate passed on this very head. No approval stands in for that. */
export function gatesGreen(job: PinnedJob): boolean {
  const { change, validation } = evidenceOf(job);
  if (!change || !validation) return false;
  const gates = gatesFor(job.pin.manifest, change.components).filter((gate) => gate.blocking);
  const passed = new Set(validation.gates.filter((run) => run.status === "passed").map((run) => run.name));
  return gates.some((gate) => gate.floor) && gates.every((gate) => passed.has(gate.name));
}

/** What is wrong with a review, if anything. */
export function reviewObjection(review: Review | null, criteria: string[]): string | null {
  if (!review?.verdict) return "the review did not finish with a valid verdict";
  const { verdict } = review;
  if (verdict.verdict === "reject") return "the review rejected the change";
  if (verdict.findings?.some(({ severity }) => severity === "blocker")) return "the review found a blocker";
  const failed = criteria.filter((_, index) => verdict.criteria[index]?.passed !== true).length;
  return failed > 0 ? `the review did not pass ${failed} of ${criteria.length} criteria` : null;
}

const any = (what: string, found: string[] | undefined): string | null =>
  found?.length ? `${what}: ${found.join(", ")}` : null;

interface Condition {
  name: string;
  /** Without this, it is a condition in every project. */
  applies?(manifest: Manifest): boolean;
  /** It is about what the agent did, so it is worth a reviewer's look also where the factory does not merge. */
  ofWork?: true;
  /** Why it does not hold, or null if it does. */
  hold(evidence: Evidence): string | null;
}

const conditions: readonly Condition[] = [
  {
    name: "merge_policy is auto",
    hold: ({ job, forge }) => {
      if (job.pin.manifest.merge_policy === "human") return "merge_policy is human";
      if (forge?.policyNow === "auto") return null;
      return `merge_policy on ${job.baseBranch} is now ${forge?.policyNow ?? "unknown"}`;
    },
  },
  {
    name: "The gates passed",
    hold: ({ job }) => (gatesGreen(job) ? null : "the gates have not passed on this commit"),
  },
  {
    name: "No gate was flaky, unless it is on the base too",
    hold: ({ job }) =>
      any(
        "a flaky gate both failed and passed on one commit",
        job.gates.flaky.filter((name) => name !== job.gates.flakyOnBase),
      ),
  },
  {
    name: "The preview starts",
    applies: ({ preview }) => preview !== undefined,
    hold: ({ preview }) =>
      preview?.findings ? startObjection(preview.findings) : "the preview has not run on this commit",
  },
  {
    name: "The preview's pages load, and have their pictures",
    applies: ({ preview }) => Boolean(preview?.pages.length),
    hold: ({ preview }) => {
      if (!preview?.findings) return "there are no pictures of this commit";
      return (
        pagesObjection(preview.findings) ??
        (preview.findings.problem && "pictures of the preview are missing")
      );
    },
  },
  {
    name: "The review passed, or is off",
    hold: ({ job, review }) =>
      job.pin.manifest.review_mode === "off" ? null : reviewObjection(review, job.ticket.criteria),
  },
  {
    name: "The agent gave no caveat",
    ofWork: true,
    hold: ({ job }) =>
      any(
        "the agent warns",
        job.change.report?.caveats.map((caveat) => `"${caveat}"`),
      ),
  },
  {
    name: "The forge's checks passed",
    hold: ({ forge }) =>
      forge?.checks.state === "passed" ? null : (forge?.checks.message ?? "the forge's checks were not read"),
  },
  {
    name: "No protected path changed",
    ofWork: true,
    hold: ({ change }) => any("a protected path changed", change?.protectedPaths),
  },
  {
    name: "The base's own tests pass on the new code",
    hold: ({ job: { pin, baseBranch }, change, validation }) =>
      change &&
      validation &&
      baseTestsObjection(baseBranch, change, gatesFor(pin.manifest, change.components), validation),
  },
  {
    name: "Every test in the base's reports ran",
    hold: ({ job: { pin, baseBranch }, change, validation }) =>
      change &&
      validation &&
      baselineObjection(baseBranch, gatesFor(pin.manifest, change.components), validation),
  },
  {
    name: "The gates run as they do on the base",
    ofWork: true,
    hold: ({ change }) => any("what the gates run, or how, was changed", change?.gateFiles),
  },
  {
    name: "The rules for agents are unchanged",
    ofWork: true,
    hold: ({ change }) => any("rules that later agents read were changed", change?.ruleFiles),
  },
  {
    name: "The diff shows all of the change",
    hold: ({ change }) => any("part of the change is not shown", change?.withheld),
  },
  {
    name: "The base branch is the one that the job started from",
    hold: ({ job: { otherBase, baseBranch } }) =>
      otherBase && otherBase.from !== baseBranch
        ? `the job was for ${otherBase.from}, and now merges into ${baseBranch}`
        : null,
  },
  {
    name: "The base branch is the project's",
    hold: ({ job }) => (job.onSideBranch ? `${job.baseBranch} is not the project's base branch` : null),
  },
  {
    name: "No high-risk component changed",
    ofWork: true,
    hold: ({ job, change }) =>
      any(
        "a high-risk component changed",
        (change?.ownComponents ?? change?.components)?.filter(
          (name) => job.pin.manifest.components[name]?.risk === "high",
        ),
      ),
  },
  {
    name: "No path lies outside the components",
    hold: ({ change }) => any("a path lies outside every component", change?.outsideComponents),
  },
  {
    name: "No suppression was added",
    ofWork: true,
    hold: ({ change }) => any("a suppression was added", change?.suppressions),
  },
  {
    name: "No test file was deleted",
    ofWork: true,
    hold: ({ change }) => any("a test file was deleted or emptied", change?.deletedTests),
  },
  {
    name: "No test left test_inventory",
    hold: ({ job, validation }) => {
      if (job.pin.manifest.test_inventory === null) return null;
      const missing = validation?.missingTests;
      return Array.isArray(missing)
        ? any("tests left test_inventory", missing)
        : "test_inventory could not be read";
    },
  },
  {
    name: "The secret scan is clean",
    ofWork: true,
    hold: ({ change }) => any("the secret scan found", change?.secrets),
  },
  {
    name: "require_failing_test is met, or is not set",
    hold: ({ job, validation }) =>
      !job.pin.manifest.require_failing_test || validation?.failsOnBase === true
        ? null
        : "require_failing_test is set, and no changed test fails on the base",
  },
  {
    name: "No binary or deleted file was in a conflict",
    ofWork: true,
    hold: ({ job }) =>
      any("a conflict over a binary or deleted file was left to the agent", job.change.unmarkedConflicts),
  },
  {
    name: "All that the agent made is in the change",
    ofWork: true,
    hold: ({ job }) => any("some of the agent's work was left out", job.change.leftOut),
  },
  {
    name: "No ignored file was added by force",
    ofWork: true,
    hold: ({ job }) => any("an ignored file was added by force", job.change.forced),
  },
  {
    name: "Nobody asked for changes",
    hold: ({ job, forge }) =>
      any("changes were asked for by", [
        ...new Set([
          // On the forge, a request can be withdrawn or dismissed, so only the forge says whose still stands.
          ...(job.pull.adjustedBy && job.pull.comments === 0 ? [job.pull.adjustedBy] : []),
          ...(forge?.changesRequestedBy ?? []),
        ]),
      ]),
  },
  {
    name: "It was not reworked after comments on the pull request",
    hold: ({ job }) =>
      job.pull.adjustedBy && job.pull.comments > 0
        ? "the agent reworked it after comments on the pull request"
        : null,
  },
  { name: "Nobody without write access edited the ticket", hold: ({ job }) => job.ticket.doubt },
  {
    name: "No ignored key could have tightened the policy",
    hold: ({ job }) =>
      any("an ignored manifest key could have tightened the policy", job.pin.ignoredPolicyKeys),
  },
];

export function mergeConditions(job: PinnedJob): { name: string; hold: string | null }[] {
  const evidence = evidenceOf(job);
  return conditions
    .filter(({ applies }) => applies?.(job.pin.manifest) ?? true)
    .map(({ name, hold }) => ({ name, hold: hold(evidence) }));
}

/** Every reason that this head needs a person. With none, it merges by itself. */
export const mergeHolds = (job: PinnedJob): string[] =>
  mergeConditions(job).flatMap(({ hold }) => hold ?? []);

/** What whoever merges a person's pull request should know of the work that the factory adds to it. */
export const workHolds = (job: PinnedJob): string[] =>
  conditions.flatMap(({ ofWork, hold }) => (ofWork && hold(evidenceOf(job))) || []);

/** What the gates' own results do not tell, as sentences. */
export function gateRemarks(job: PinnedJob): string[] {
  const { baseBranch } = job;
  const { testsOnBase, flaky, flakyOnBase } = job.gates;
  const tests = testsOnBase?.commit === job.head ? testsOnBase : null;
  return [
    evidenceOf(job).validation?.ranOn &&
      "The gates ran ahead of this card's turn to merge, on the very same files.",
    flakyOnBase && `${flakyOnBase} is flaky on ${baseBranch}: it failed and then passed, before any change.`,
    ...flaky.map((name) => `${name} is flaky: it both failed and passed on one commit.`),
    tests?.fail && `The changed tests fail on ${baseBranch}, so they test the change.`,
    tests?.fail === null &&
      `Running the changed tests on ${baseBranch} showed nothing: it is red anyway, or they did not run to their end.`,
    tests?.fail === false &&
      `The changed tests do not fail on ${baseBranch}, so they do not show the change.`,
    evidenceOf(job).change?.changedTests === 0 && "No test file changed.",
    any("The agent added these to git, but setup made them, so they are left out", job.change.staged),
  ].filter((remark) => typeof remark === "string");
}
