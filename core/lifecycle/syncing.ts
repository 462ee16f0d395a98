import type { Landing, NewRules, ResultOf } from "../contracts/jobs/effect.ts";
import { isPinned, type Job, type PinnedJob, personsPull, rulesCommit } from "../contracts/jobs/job.ts";
import type { Manifest } from "../contracts/projects/manifest.ts";
import { gatesGreen } from "../policy/merging/conditions.ts";
import { assign } from "./passes.ts";
import { followPull } from "./persons-pull.ts";
import { bullets, type Decision, stuck, type Verdict } from "./stage.ts";
import { rememberChecks } from "./watching-ci.ts";

const CONFLICT_PASSES = 1;

export const sync = (withBase: boolean): Decision => ({
  do: { kind: "sync", name: withBase ? "update from base" : "read branch", withBase },
});

export function withRules(manifest: Manifest, rules: NewRules | undefined): Manifest {
  const { preview, ...others } = { ...manifest, ...rules };
  return { ...others, ...(preview && { preview }) };
}

/** From here on the job's head is the commit on the base branch. */
export function land(job: PinnedJob, { commit, sameTree }: Landing): Verdict {
  const gated = sameTree && gatesGreen(job);
  for (const evidence of gated
    ? [job.change.inspected, job.gates.validation, job.change.review, job.gates.testsOnBase]
    : []) {
    if (evidence?.commit === job.head) evidence.commit = commit;
  }
  if (sameTree) {
    job.change.unpushed = null;
    job.pull.landedOn = job.base;
  }
  // A person's branch may have left its base long ago, and what landed is judged against the base of today.
  if (!gated) job.base = rulesCommit(job);
  job.head = commit;
  job.merged = true;
  job.resync = null;
  job.takeover = null;
  job.turn = null;
  return { go: gated ? "observe" : "validate" };
}

/** The job's branch and base were read, and merged into its head where they had moved. */
export function synced(job: PinnedJob, result: ResultOf<"sync">): Verdict {
  job.resync = null;
  if (result.end === "merged") return land(job, result.landing);
  if (result.end === "closed") return { end: "discarded", message: "The pull request was closed." };
  if (result.end === "withdrawn") return { end: "discarded", message: result.reason };
  if (result.end === "retargeted") {
    job.repin = true;
    return;
  }
  const pull = personsPull(job);
  if (pull) followPull(job, pull, result);
  if (result.end === "conflict") {
    job.head = result.head;
    job.pull.seenTip = result.seenTip;
    const { task } = job.assignment;
    if (
      task.role === "conflict" &&
      task.conflict.begun &&
      task.conflict.parents.join() === result.conflict.parents.join()
    ) {
      task.conflict.begun = undefined;
      job.attempts.conflict++;
      return { go: "implement" };
    }
    if (!job.attempts.byHand && job.attempts.conflict++ < CONFLICT_PASSES) {
      if (job.stage === "implement" && job.assignment.task.role !== "conflict")
        job.assignment.interrupted = job.assignment.task;
      return assign(job, { role: "conflict", conflict: result.conflict });
    }
    return stuck(
      "conflict",
      `The change conflicts with newer commits${job.attempts.byHand ? "" : ", and the agent did not resolve it"}:\n${bullets(result.conflict.paths)}\nResume to let the agent try, with a note on how.`,
    );
  }
  const { head } = result.forge;
  const moved = head !== job.head;
  // The factory's own conflict-free merge of the base is the one new commit that keeps these.
  for (const judgement of result.byPerson
    ? []
    : [job.pull.approval, job.change.review, job.gates.testsOnBase]) {
    if (judgement?.commit === job.head) judgement.commit = head;
  }
  if (result.rules) {
    job.pin.manifest = withRules(job.pin.manifest, result.rules);
    job.change.inspected = null;
    job.gates.validation = null;
  }
  job.head = head;
  job.base = result.base;
  job.pull.forge = result.forge;
  job.pull.seenTip = result.forge.branchTip;
  job.attempts.conflict = 0;
  job.pull.noticed = null;
  rememberChecks(job, result.forge.checks);
  // A pass that is due comes first.
  if (job.stage === "implement")
    return job.assignment.task.role === "conflict" ? resumeAfterConflict(job) : undefined;
  return moved || result.rules ? { go: "validate" } : undefined;
}

/** Goes back to the work that a conflict got in the way of, or else on to the gates. */
export function resumeAfterConflict(job: PinnedJob): Verdict {
  const task = job.assignment.interrupted;
  job.assignment.interrupted = null;
  return task ? assign(job, task) : { go: "validate" };
}

/** The job has ended. If somebody merged it by hand meanwhile, the card and those that depend on it must know. */
export function cleanedUp(job: Job, { landing }: ResultOf<"clean_up">): void {
  if (!job.ending) return;
  job.activity = { outcome: job.ending.outcome };
  if (!landing || !isPinned(job)) return;
  land(job, landing);
  job.ending.message += ` It had been merged by hand, and is on ${job.baseBranch}.`;
}
