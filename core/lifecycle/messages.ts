import { traitsOf } from "../contracts/jobs/causes.ts";
import type { Told } from "../contracts/jobs/fact.ts";
import { isPinned, type Job, type PinnedJob } from "../contracts/jobs/job.ts";
import { comesAfter } from "../contracts/jobs/stages.ts";
import type { OptionKey, PersonWait } from "../contracts/jobs/wait.ts";
import type { Via } from "../contracts/thread.ts";
import { heedsComments, isBeforeMerge, restOf } from "../policy/merging/pull-news.ts";
import { carryOut } from "./answers.ts";
import { assign } from "./passes.ts";
import { planAnew } from "./plan-approval.ts";
import { type Decision, stuck, wake } from "./stage.ts";

// What a message or an edit of the ticket does to a job. A running pass is cut short for it: see `isCutShort`.

/** Between a person's answers. A program with an ordinary account may comment on every push. */
const ROUNDS = 5;

/** Whether a message ends the job's rest. One from the factory's own doors leaves red gates to the buttons beside it. */
export const wakesFor = (job: Job, via: Via): boolean =>
  // After a refused push there may be no pull request yet, and so no rest.
  (job.activity.wait?.cause === "forge" && job.pull.refusal !== null) ||
  (via === "factory" ? isBeforeMerge : heedsComments)(restOf(job));

/** The wait that a reply on the issue answers, if it is still open and is of a kind that a reply may answer. */
export function repliedWait({ activity: { wait } }: Job, { reply, late }: Told): PersonWait | null {
  return wait && !late && reply?.waitId === wait.id && traitsOf(wait.cause).answeredByReply ? wait : null;
}

export const optionOfReply = ({ cause }: PersonWait, { reply }: Told): OptionKey =>
  cause !== "plan" ? "resume" : reply?.agrees ? "continue" : "adjust";

function edited(job: Job, late: boolean): void {
  job.repin = true;
  job.change.review = null;
  job.pull.approval = null;
  if (!late && job.activity.wait?.cause === "plan") {
    wake(job);
    planAnew(job);
  }
}

function said(job: Job, { person, via, what }: Told): void {
  // Without a pull request nobody is asked in the end, so the review has to know the message too.
  if (job.pull.opened) job.pull.adjustedBy = person;
  else job.change.review = null;
  if (via === "pull") job.pull.comments++;
  if (via === "factory") job.attempts.feedback = 0;
  // An objection outranks an earlier yes, also where the agent then changes nothing.
  if (what === "objection") job.pull.approval = null;
}

export function told(job: Job, fact: Told): void {
  if (job.merged || job.ending) return;
  const { person, via, what, late = false } = fact;
  const wait = repliedWait(job, fact);
  if (wait && person) {
    carryOut(job, wait.cause, { option: optionOfReply(wait, fact), person, commit: wait.commit, input: {} });
    return;
  }
  job.thread.unread = { at: job.seq, person, via };
  if (what === "edit") edited(job, late);
  else said(job, fact);
  if (late || !isPinned(job) || !wakesFor(job, what === "edit" ? "factory" : via)) return;
  wake(job);
  job.resync ??= "branch";
}

/** Work that is past the agent goes back to it, if somebody has written since. */
export function heed(job: PinnedJob): Decision | null {
  const { unread } = job.thread;
  if (!unread || job.merged || !comesAfter(job.stage, "implement")) return null;
  Object.assign(job.attempts, { repair: 0, ciRepair: 0, byHand: false });
  job.stage = assign(job, { role: "adjust" }).go;
  if (unread.via === "factory" || ++job.attempts.feedback <= ROUNDS) return { go: "implement" };
  const who = unread.person ?? "LOGIN";
  return stuck(
    "feedback",
    `Comments have started ${ROUNDS} passes, and ${unread.person ?? "somebody"} has written again. Resume to go on with that.\nIf it is a program, first run: beeverforge project set ${job.project} --ignore-comments-from ${who}`,
  );
}

/** The pass with this key has finished, and was given all that had been said before it. */
export function settleThread({ thread }: Job, key: number): void {
  thread.settledAt = key;
  if (thread.unread && thread.unread.at < key) thread.unread = null;
}
