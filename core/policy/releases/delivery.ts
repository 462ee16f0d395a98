import { short } from "../../contracts/card.ts";
import type { Release } from "../../contracts/jobs/evidence.ts";
import { type Job, sideBranchOf } from "../../contracts/jobs/job.ts";
import type { Delivery } from "../../contracts/releases/production.ts";

/** A commit that undoes another. Either of the two may be a card's merge. */
export interface Revert {
  commit: string;
  of: string;
  card: number | null;
  /** Later commits that restore the undone change. */
  until: string[];
}

/** Whether some tip has a commit in its history. */
export type Has = (commit: string) => boolean;

/** Finds the revert of `commit` in a history, unless it was itself reverted there or the change was restored. */
export function revertIn(has: Has, reverts: Revert[], commit: string): Revert | undefined {
  const stands = (later: string): boolean => has(later) && !revertIn(has, reverts, later);
  return reverts.find((it) => it.of === commit && stands(it.commit) && !it.until.some(stands));
}

/** What git's history says about a project's merged cards. */
export interface MergeHistory {
  onBase: Has;
  inLatest: Has;
  inAnyRelease: Has;
  reverts: Revert[];
  /** Maps a commit to the unmerged revert card that is to undo it. */
  askedReverts: ReadonlyMap<string, number>;
}

/** What production was seen to run. */
export interface SeenProduction {
  has: Has;
  release: Release | null;
  /** Whether the card may become delivered: false while production is red, or if nothing shows that it got there. */
  admits: boolean;
}

/** The revert that is on the base branch, or else the card that is to make one. */
export function revertOf(
  { onBase, reverts, askedReverts }: MergeHistory,
  commit: string,
): Delivery["revert"] {
  const merged = revertIn(onBase, reverts, commit);
  if (merged) return { card: merged.card, commit: merged.commit };
  const card = askedReverts.get(commit);
  return card === undefined ? null : { card, commit: null };
}

export const wasRolledBack = ({ inAnyRelease, inLatest }: MergeHistory, commit: string): boolean =>
  inAnyRelease(commit) && !inLatest(commit);

/** Production and its releases say nothing of such a change, even if a tag on its branch has it. */
function onSideBranch(before: Delivery, history: MergeHistory): Delivery {
  const revert = revertOf({ ...history, onBase: () => true }, before.commit);
  const stands = before.state === "reverted" ? "delivered" : before.state;
  return { ...before, state: revert?.commit ? "reverted" : stands, revert };
}

/** Updates a card's delivery after a check of production. If `seen` is null, production is assumed unchanged. */
export function deliveryNow(before: Delivery, history: MergeHistory, seen: SeenProduction | null): Delivery {
  const { commit, state } = before;
  if (before.branch) return onSideBranch(before, history);
  // The card was merged into another base branch, or history was rewritten, so git cannot say where it is.
  if (!history.onBase(commit) && !history.inAnyRelease(commit) && !seen?.has(commit)) return before;
  const revert = revertOf(history, commit);
  const runs = seen
    ? seen.has(commit) && !revertIn(seen.has, history.reverts, commit)
    : state === "delivered";
  if (runs && state === "delivered")
    return { ...before, release: before.release ?? seen?.release ?? null, revert };
  if (runs && seen?.admits) return { state: "delivered", commit, release: seen.release, revert };
  if (runs) return { state: "merged", commit, release: null, revert };
  if (revert?.commit) return { state: "reverted", commit, release: null, revert };
  const left = state === "delivered" || state === "rolled_back" || wasRolledBack(history, commit);
  return { state: left ? "rolled_back" : "merged", commit, release: null, revert };
}

/** Updates a card's delivery from its own job: at the merge, and when the job ends. */
export function deliveryAfter(job: Job, before: Delivery | null): Delivery | null {
  if (!job.head) return before;
  const branch = sideBranchOf(job);
  const landed = { commit: job.head, ...(branch && { branch }) };
  const merged: Delivery = before ?? { state: "merged", ...landed, release: null, revert: null };
  const { release } = job.promotion;
  if (merged.state === "reverted") return merged;
  if (job.activity.outcome === "discarded" && release?.rollback)
    return { ...merged, state: "rolled_back", release: null };
  if (job.activity.outcome !== "done") return merged;
  return { ...merged, state: "delivered", release: release && { tag: release.tag, commit: release.commit } };
}

/** Whether production has lost the change, or will never get it. */
export const isWithdrawn = (delivery: Delivery | null): boolean =>
  delivery?.state === "rolled_back" || delivery?.state === "reverted";

/** Returns the release that has a job's change now. The tag of a rollback does not have it. */
export function releaseNow({ promotion: { release } }: Job, delivery: Delivery | null): Release | null {
  if (isWithdrawn(delivery)) return null;
  return delivery?.release ?? (release?.rollback ? null : release);
}

export const nameOfRevert = ({ card, commit }: NonNullable<Delivery["revert"]>): string =>
  card === null ? `commit ${short(commit ?? "")}` : `card ${card}`;

function deliveryText({ state, release, revert }: Delivery, baseBranch: string): string {
  const by = revert && nameOfRevert(revert);
  if (state === "reverted") return `Reverted by ${by}.`;
  const asked =
    by &&
    (revert.commit
      ? `It is reverted by ${by}, which is not delivered yet.`
      : `A revert was asked for, which ${by} does.`);
  if (state === "delivered")
    return [`It is delivered${release ? `, in ${release.tag}` : ""}.`, asked].filter(Boolean).join(" ");
  if (state === "merged") return asked ?? "";
  return `Rolled back: production no longer runs it. ${asked ?? `It is still on ${baseBranch}, so the next release ships it again unless it is reverted.`}`;
}

/** Describes how a merged job ended, and what has become of its change since. It omits what no longer holds. */
export function endingNow(
  { activity: { outcome }, ending, baseBranch, promotion, stage }: Job,
  delivery: Delivery | null,
): string {
  const ended = ending?.message ?? "";
  const endedOnRelease =
    promotion.release && !promotion.revertedBy && (outcome === "done" || outcome === "discarded");
  // The change left production, and is back there now, but production is red.
  if (endedOnRelease && delivery?.state === "merged" && !delivery.revert)
    return "It is merged, and not delivered now.";
  const now = delivery ? deliveryText(delivery, baseBranch ?? "") : "";
  const asItEnded =
    delivery?.state === "delivered" &&
    !delivery.revert &&
    (!delivery.release || delivery.release.tag === promotion.release?.tag);
  if (!now || (outcome === "done" && asItEnded)) return ended;
  // A job that is discarded after its merge ends with words about production. Any other ending stays true.
  const aboutProduction =
    outcome === "done" || (outcome === "discarded" && ["observe", "promote"].includes(stage));
  return aboutProduction ? now : `${ended} ${now}`;
}
