import type { Checks } from "../../contracts/jobs/evidence.ts";
import { isApproved, type Job, type PullRecord } from "../../contracts/jobs/job.ts";
import type { Discussion } from "../../ports/forge.ts";
import { checksMark } from "./checks.ts";

// The decision to merge may be hours old, after a rate limit or an outage. These are asked just before it is sent.

/** The issue was closed or unlabelled, or a stranger has edited a ticket that no person has approved. */
export const isCalledOff = (job: Job): boolean =>
  job.ending !== null || (job.ticket.doubt !== null && !isApproved(job));

/** People or checks have spoken since the job last read the forge. */
export const isOutOfDate = ({ heard, forge }: PullRecord, said: Discussion, checks: Checks): boolean =>
  forge !== null &&
  (said.feedback.some(({ id }) => !heard.includes(id)) ||
    said.changesRequestedBy.join() !== forge.changesRequestedBy.join() ||
    checksMark(checks) !== checksMark(forge.checks));

/** What the merge commit says of who allowed it. */
export const authorityOf = (job: Job): string =>
  isApproved(job) ? `Approved by ${job.pull.approval?.person}.` : "Allowed by merge_policy: auto.";
