import type { Effect } from "../contracts/jobs/effect.ts";
import { isPinned, type Job, personsPull, type Sleep } from "../contracts/jobs/job.ts";
import { stageAfter } from "../contracts/jobs/stages.ts";
import type { PersonWait, Question } from "../contracts/jobs/wait.ts";
import { heed } from "./messages.ts";
import { notePlace } from "./place.ts";
import { type Decision, SLOT, stuck, type Verdict } from "./stage.ts";
import { stages } from "./stages/index.ts";
import { sync } from "./syncing.ts";
import { handOver } from "./takeover.ts";

/** Far more than the line has stages. A fault that sends a job in circles must not hang the worker. */
const MAX_MOVES = 100;

const keepsTurn: Sleep["cause"][] = ["ci", "merge_queue", "rate_limit"];

const opened = (job: Job, question: Question): PersonWait => ({
  ...question,
  id: job.seq,
  since: job.updatedAt,
  commit: job.head,
});

/** Carries out a decision that needs no effect. */
export function follow(job: Job, verdict: Verdict): void {
  if (!verdict) return;
  if ("go" in verdict) {
    job.stage = verdict.go === "on" ? stageAfter(job.stage) : verdict.go;
  } else if ("end" in verdict) {
    job.ending ??= { outcome: verdict.end, message: verdict.message };
  } else if ("watch" in verdict) {
    const { watch, offer } = verdict;
    job.activity = { sleep: { ...watch, ...(offer && { offer: opened(job, offer) }) } };
  } else {
    const message = [job.notice, verdict.ask.message].filter(Boolean).join("\n");
    job.activity = { wait: opened(job, { ...verdict.ask, message }) };
    job.notice = null;
  }
}

function decide(job: Job): Decision {
  if (job.ending) {
    // Left open, a pull request in the forge's own queue would still be merged.
    const discard = (job.ending.outcome === "discarded" || job.pull.enqueued !== null) && !job.merged;
    return { do: { kind: "clean_up", name: "clean up", discard: discard && !personsPull(job) } };
  }
  if (job.repin || !isPinned(job)) return { do: { kind: "pin", name: "read manifest" } };
  // The work is handed over as it is, before anything is merged into it.
  if (job.takeover && !job.takeover.push) return handOver(job, job.takeover);
  if (job.resync) return sync(job.resync === "base");
  if (job.takeover) return handOver(job, job.takeover);

  return heed(job) ?? stages[job.stage].decide(job);
}

function prepareFor(job: Job, effect: Effect): void {
  // A pass may take hours, and a deploy minutes. Nobody should wait that long for a turn or a slot.
  if (effect.kind === "pass") job.turn = null;
  if (effect.kind === "observe") job.slot = false;
  if ("box" in effect && !job.slot && !job.ending) job.activity = { wants: SLOT };
}

function chooseActivity(job: Job): void {
  if (job.activity.wants) job.activity = { effect: null };
  for (let moves = 0; "effect" in job.activity; moves++) {
    if (moves === MAX_MOVES) {
      follow(
        job,
        stuck(
          "error",
          `The job cannot get past its ${job.stage} stage, by a fault of the factory's.\nResume to read its manifest again, or skip it.`,
        ),
      );
      break;
    }
    const decision = job.open ? { do: job.open.effect } : decide(job);
    if ("queue" in decision) {
      job.turn = null;
      job.activity = { wants: decision.queue };
      return;
    }
    if ("do" in decision) {
      job.activity = { effect: decision.do };
      prepareFor(job, decision.do);
      if (!("after" in decision.do)) job.assignment.steered = null;
      return;
    }
    follow(job, decision);
  }
  job.assignment.steered = null;
  // A short pause before an effect is tried again keeps its slot and turn: it may have acted already.
  if (job.activity.sleep?.cause === "retry" && job.open) return;
  job.slot = false;
  // Whoever merged while these wait would make the checks that they wait for worthless.
  if (!job.activity.sleep || !keepsTurn.includes(job.activity.sleep.cause)) job.turn = null;
}

/** Works out what the job does next, and gives back what it does not need for that. */
export function settle(job: Job): void {
  chooseActivity(job);
  notePlace(job);
}
