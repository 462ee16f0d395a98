import type { Checks } from "../../contracts/jobs/evidence.ts";
import { isApproved, type PinnedJob } from "../../contracts/jobs/job.ts";
import type { ChecksQuery } from "../../ports/ci.ts";
import { unmetChecks } from "./checks.ts";
import { evidenceOf, mergeHolds } from "./conditions.ts";

const MINUTE = 60_000;
const APPEAR_MS = 10 * MINUTE;
const FINISH_MS = 120 * MINUTE;
/** A check that an earlier commit had is worth a longer wait. It may also be one that runs only once. */
const RETURN_SETTLES = 4;

export type CiVerdict = "clear" | "repair" | { watchUntil: number } | { ask: string };

function settledAt({ pull: { ci } }: PinnedJob, { settleMs = 0, reported = [] }: Checks): number {
  if (!ci) return 0;
  const allBack = ci.seen.every((name) => reported.includes(name));
  return Math.max(ci.firstAt + settleMs, allBack ? 0 : ci.since + RETURN_SETTLES * settleMs);
}

function onRed(job: PinnedJob, { red = [] }: Checks): CiVerdict {
  if (job.pull.ci?.logless === job.head || !red.some(({ log }) => log !== null))
    return { ask: "There is no log for an agent to work from." };
  if (job.attempts.byHand) return { ask: "The work was handed back without a note, so no agent has tried." };
  const repairs = job.attempts.ciRepair;
  if (repairs < job.pin.manifest.repair_max_attempts) return "repair";
  return { ask: `That is after ${repairs} repair ${repairs === 1 ? "pass" : "passes"}.` };
}

/** What the checks on the job's pushed head mean for it now. */
export function ciVerdict(job: PinnedJob, checks: Checks): CiVerdict {
  const now = job.updatedAt;
  if (checks.state === "passed") {
    const watchUntil = settledAt(job, checks);
    return now < watchUntil ? { watchUntil } : "clear";
  }
  const waived = isApproved(job) ? job.pull.approval?.despite : undefined;
  if (waived && unmetChecks(checks).every((name) => waived.includes(name))) return "clear";
  if (checks.state === "unreadable") return { ask: "That is not the same as green." };
  const red = checks.red?.filter(({ name }) => !waived?.includes(name));
  if (checks.state === "failed" && red?.length !== 0) return onRed(job, checks);
  const window = checks.missing?.some((name) => !waived?.includes(name)) ? APPEAR_MS : FINISH_MS;
  const watchUntil = Math.max(job.pull.ci?.since ?? 0, job.resumedAt) + window;
  return now < watchUntil ? { watchUntil } : { ask: `That is after ${window / MINUTE} minutes.` };
}

/** The holds that it takes a person to get past. Checks that are being watched or repaired are not among them. */
export function personHolds(job: PinnedJob): string[] {
  const { forge } = evidenceOf(job);
  const verdict = forge && job.pull.opened?.head === job.head && ciVerdict(job, forge.checks);
  const asks = verdict && typeof verdict === "object" && "ask" in verdict;
  return mergeHolds(job).filter((hold) => asks || hold !== forge?.checks.message);
}

export const checksQuery = ({ baseBranch, pull: { ci } }: PinnedJob, pushed: boolean): ChecksQuery => ({
  baseBranch,
  pushed,
  earlier: { any: Boolean(ci?.seen.length), red: ci?.everRed ?? [] },
});
