import type { Checks } from "../../contracts/jobs/evidence.ts";
import { isApproved, type Job, type PullRecord } from "../../contracts/jobs/job.ts";
import type { Discussion } from "../../ports/forge.ts";
import { checksMark } from "./checks.ts";

// The decision to merge may be hours old, after a rate limit or an outage. These are asked just before it is sent.

/** The job was stopped or taken over, somebody has written to it, or a stranger has edited a ticket that no person has approved. */
export const isCalledOff = (job: Job): boolean =>
  Boolean(job.ending ?? job.takeover ?? job.thread.unread) || (job.ticket.doubt !== null && !isApproved(job));

/** Reviews or checks have changed since the job last read the forge. */
export const isOutOfDate = ({ forge }: PullRecord, said: Discussion, checks: Checks): boolean =>
  forge !== null &&
  (said.changesRequestedBy.join() !== forge.changesRequestedBy.join() ||
    checksMark(checks) !== checksMark(forge.checks));

/** What the merge commit says of who allowed it. */
export const authorityOf = (job: Job): string =>
  isApproved(job) ? `Approved by ${job.pull.approval?.person}.` : "Allowed by merge_policy: auto.";

export const AUTHORITY_LINE = /^(Approved by|Allowed by merge_policy:)\s/m;
