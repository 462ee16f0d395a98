import { isApproved } from "../../contracts/jobs/job.ts";
import { describeFinding } from "../../contracts/jobs/verdicts.ts";
import { evidenceOf, reviewObjection } from "../../policy/merging/conditions.ts";
import { assign, interruption, pass, ranItsCourse } from "../passes.ts";
import type { Stage } from "../stage.ts";

const VERDICT_RETRIES = 1;

export const review: Stage = {
  decide(job) {
    const { review_mode, review_repair_max_attempts } = job.pin.manifest;
    if (review_mode === "off" || isApproved(job)) return { go: "on" };
    const { review } = evidenceOf(job);
    if (!review) return pass(job, { role: "review" });
    // A review without a verdict rejects nothing. It only keeps the merge from being automatic.
    const { verdict } = review;
    const rejected = verdict !== null && reviewObjection(review, job.ticket.criteria) !== null;
    const mayRepair = !job.attempts.byHand && job.attempts.reviewRepair < review_repair_max_attempts;
    if (review_mode === "blocking" && rejected && mayRepair) {
      job.attempts.reviewRepair++;
      const failed = verdict.criteria.flatMap(({ passed, reason }, index) =>
        passed ? [] : `Criterion ${index + 1}: ${reason}`,
      );
      const findings = [verdict.summary, ...failed, ...(verdict.findings ?? []).map(describeFinding)];
      return assign(job, { role: "repair", reason: "review", findings });
    }
    return { go: "on" };
  },
  results: {
    pass(job, result) {
      if (!ranItsCourse(result)) return interruption(job, result);
      const verdict = (result.end === "finished" && result.review) || null;
      if (!verdict && job.attempts.review++ < VERDICT_RETRIES) return;
      job.attempts.review = 0;
      // A message or an edit came just as it ended, and it has not seen that.
      if (job.thread.unread) return;
      job.change.review = { commit: job.head, verdict };
    },
  },
};
