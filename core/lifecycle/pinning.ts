import type { ResultOf } from "../contracts/effect.ts";
import { isPinned, type Job } from "../contracts/job.ts";
import { gatesGreen } from "../policy/merge-conditions.ts";
import { stuck, type Verdict } from "./stage.ts";

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** The manifest and the ticket were read from the base branch's fresh tip: at pickup, or after a `resume`. */
export function pinned(job: Job, result: ResultOf<"pin">): Verdict {
  if (result.end === "invalid") return stuck("manifest", result.reason);
  if (result.end === "doubted") {
    job.shownTicket = { hash: result.ticketHash, accepted: false };
    const message = `Read the ticket before an agent does: ${result.reason}.\nResume to have it built as it is now, or correct it first.`;
    return stuck("ticket", message);
  }
  job.ticketDoubt = undefined;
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
