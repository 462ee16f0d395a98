import { traitsOf } from "../contracts/jobs/causes.ts";
import type { Release } from "../contracts/jobs/evidence.ts";
import { isPinned, type Job, type Promotion } from "../contracts/jobs/job.ts";
import type { ReleaseProposal } from "../contracts/releases/production.ts";
import { follow } from "./settle.ts";
import { stuck, wake } from "./stage.ts";
import { askToRelease, revertOption, takeProposal } from "./stages/promote.ts";

// What the project's tags mean for a merged job. None of it authorizes a tag.

/** Whether the job waits for something that another card's release may have settled. */
export const awaitsRelease = ({ activity, merged }: Job): boolean =>
  merged && traitsOf(activity.wait?.cause).aboutRelease === true;

export function carried(job: Job, release: Release): void {
  if (!awaitsRelease(job)) return;
  wake(job);
  job.promotion.proposedVersion = null;
  job.promotion.release = { ...release, own: false, rollback: false, at: job.updatedAt };
  job.stage = "promote";
}

/** The question becomes a new wait, so that an answer to the old one is refused. It keeps its place among the others. */
export function reproposed(job: Job, proposal: ReleaseProposal): void {
  if (job.activity.wait?.cause !== "promote" || !isPinned(job)) return;
  const { since } = job.activity.wait;
  takeProposal(job, proposal);
  follow(job, askToRelease(job));
  job.activity.wait.since = since;
}

function end(job: Job, message: string): void {
  job.ending ??= { outcome: "discarded", message };
  wake(job);
}

export function reverted(job: Job, by: string): void {
  if (job.merged && !job.ending) end(job, `Reverted by ${by}.`);
}

const tookItOut = (release: NonNullable<Promotion["release"]>, latest: Release): string =>
  release.rollback
    ? `Rolled back with ${release.tag}.`
    : `${release.tag} was rolled back with ${latest.tag}.`;

/** The latest release is no longer the one that the job is watching for, and does not stand in for it. */
export function superseded(job: Job, latest: Release): void {
  const { release, approval } = job.promotion;
  if (!release || approval || job.ending || job.promotion.revertedBy) return;
  if (release.own || release.rollback) {
    end(job, tookItOut(release, latest));
    return;
  }
  // It only came along, so the fault may well be another card's.
  job.promotion.release = null;
  job.promotion.proposedVersion = null;
  job.open = null;
  wake(job);
  const message = `${tookItOut(release, latest)} This card had come along with it, and the latest release lacks it.\nResume to ask for a release of its own. Revert undoes the change, through a new card.`;
  follow(job, stuck("deploy", message, revertOption));
}
