import type { ResultOf } from "../contracts/jobs/effect.ts";
import { isPinned, type Job } from "../contracts/jobs/job.ts";
import { gatesGreen } from "../policy/merging/conditions.ts";
import { stuck, type Verdict } from "./stage.ts";

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

function askAboutBase(job: Job, to: string, gone: boolean): Verdict {
  const now = job.pin?.baseBranch ?? "";
  job.otherBase = { from: job.otherBase?.from ?? now, to, accepted: false };
  const [why, remedy] = gone
    ? ["no longer exists", `restore ${now}`]
    : ["is no longer the project's base branch", `make ${now} the base branch again`];
  return stuck(
    "base_branch",
    `This job is for ${now}, which ${why}. Build it on ${to} instead?\nA person then decides its merge. Otherwise ${remedy}, and resume.`,
    { key: "continue", label: `Build on ${to}` },
  );
}

/** The manifest and the ticket were read from the base branch's fresh tip: at pickup, or after a `resume`. */
export function pinned(job: Job, result: ResultOf<"pin">): Verdict {
  if (result.end === "invalid") return stuck("manifest", result.reason);
  if (result.end === "other_base") return askAboutBase(job, result.branch, result.gone);
  if (result.end === "doubted") {
    job.shownTicket = { hash: result.ticketHash, accepted: false };
    const message = `Read the ticket before an agent does: ${result.reason}.\nResume to have it built as it is now, or correct it first.`;
    return stuck("ticket", message);
  }
  job.ticketDoubt = undefined;
  // An approval names the branch that the person saw.
  if (job.otherBase && job.pin?.baseBranch !== result.pin.baseBranch) job.approval = null;
  const sameRules = same(job.pin, result.pin);
  if (!sameRules) job.change = null;
  if (!sameRules || !isPinned(job) || !gatesGreen(job)) job.validation = null;
  const rewritten = job.ticketHash !== result.ticketHash;
  // What agents made of the old ticket says nothing about the new one.
  if (rewritten)
    Object.assign(job, {
      ticketHash: result.ticketHash,
      criteria: result.criteria,
      plan: null,
      review: null,
    });
  job.pin = result.pin;
  job.repin = false;
  // A revert may be just what a red base needs.
  const untouched = job.head === job.base && !job.despite?.redBase && !job.reverts;
  job.proof = result.unproven && untouched ? { key: result.unproven, round: job.seq, gates: [] } : undefined;
  if (job.head === job.base && !job.merged) {
    job.base = result.base;
    job.head = result.base;
    if (rewritten) return { go: "size" };
  } else if (!job.merged) {
    // Whatever the person fixed, on the base or on the job's branch, is built on.
    job.resync = "base";
  }
  return job.stage === "pull_request" || job.stage === "merge" || job.stage === "review"
    ? { go: "validate" }
    : undefined;
}
