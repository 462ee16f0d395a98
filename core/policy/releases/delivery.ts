import { short } from "../../contracts/card.ts";
import type { Release } from "../../contracts/jobs/evidence.ts";
import type { Job } from "../../contracts/jobs/job.ts";
import type { Delivery } from "../../contracts/releases/production.ts";

/** A commit that undoes another. Either may be what a card landed as. */
export interface Revert {
  commit: string;
  of: string;
  card: number | null;
  /** Later commits that have the undone change again. */
  until: string[];
}

/** Whether some tip has a commit in its history. */
export type Has = (commit: string) => boolean;

/** What undoes `commit` in a history. A revert does not if it was itself reverted there, or the change was made again. */
export function revertIn(has: Has, reverts: Revert[], commit: string): Revert | undefined {
  const stands = (later: string): boolean => has(later) && !revertIn(has, reverts, later);
  return reverts.find((it) => it.of === commit && stands(it.commit) && !it.until.some(stands));
}

/** What git says of a project's merged cards. */
export interface Lineage {
  onBase: Has;
  inLatest: Has;
  inAnyRelease: Has;
  reverts: Revert[];
  /** By the commit that each is to undo: the revert cards that are not merged yet. */
  askedReverts: ReadonlyMap<string, number>;
}

/** What production was seen to run. */
export interface Sighting {
  has: Has;
  release: Release | null;
  /** False while production is red, or nothing shows that the card itself has got there. */
  admits: boolean;
}

/** The revert that is on the base branch, or else the card that is to make one. */
export function revertOf({ onBase, reverts, askedReverts }: Lineage, commit: string): Delivery["revert"] {
  const merged = revertIn(onBase, reverts, commit);
  if (merged) return { card: merged.card, commit: merged.commit };
  const card = askedReverts.get(commit);
  return card === undefined ? null : { card, commit: null };
}

export const wasRolledBack = ({ inAnyRelease, inLatest }: Lineage, commit: string): boolean =>
  inAnyRelease(commit) && !inLatest(commit);

/** A card's delivery after a look at production. Without a sighting, production is taken to be as it was. */
export function deliveryNow(before: Delivery, lineage: Lineage, seen: Sighting | null): Delivery {
  const { commit, state } = before;
  // It was merged into another base branch, or history was rewritten. Git can tell nothing of it.
  if (!lineage.onBase(commit) && !lineage.inAnyRelease(commit) && !seen?.has(commit)) return before;
  const revert = revertOf(lineage, commit);
  const runs = seen
    ? seen.has(commit) && !revertIn(seen.has, lineage.reverts, commit)
    : state === "delivered";
  if (runs && state === "delivered")
    return { ...before, release: before.release ?? seen?.release ?? null, revert };
  if (runs && seen?.admits) return { state: "delivered", commit, release: seen.release, revert };
  if (runs) return { state: "merged", commit, release: null, revert };
  if (revert?.commit) return { state: "reverted", commit, release: null, revert };
  const left = state === "delivered" || state === "rolled_back" || wasRolledBack(lineage, commit);
  return { state: left ? "rolled_back" : "merged", commit, release: null, revert };
}

/** A job's own news of its card: the merge, and at its end what it saw the last environment run. */
export function deliveryAfter(job: Job, before: Delivery | null): Delivery | null {
  if (!job.head) return before;
  const merged: Delivery = before ?? { state: "merged", commit: job.head, release: null, revert: null };
  const { release } = job.promotion;
  if (merged.state === "reverted") return merged;
  if (job.outcome === "discarded" && release?.rollback)
    return { ...merged, state: "rolled_back", release: null };
  if (job.outcome !== "done") return merged;
  return { ...merged, state: "delivered", release: release && { tag: release.tag, commit: release.commit } };
}

/** Production has lost the change, or is never to get it. */
export const isWithdrawn = (delivery: Delivery | null): boolean =>
  delivery?.state === "rolled_back" || delivery?.state === "reverted";

/** The release that has a job's change, as things are now. A rollback's tag lacks it. */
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

/** How a merged job ended, with what has become of its change since. What no longer holds is left out. */
export function endingNow(
  { outcome, ending, pin, promotion, stage }: Job,
  delivery: Delivery | null,
): string {
  const ended = ending?.message ?? "";
  const endedOnRelease =
    promotion.release && !promotion.revertedBy && (outcome === "done" || outcome === "discarded");
  // It has left production since or with that release, and a production that is red runs it again.
  if (endedOnRelease && delivery?.state === "merged" && !delivery.revert)
    return "It is merged, and not delivered now.";
  const now = delivery ? deliveryText(delivery, pin?.baseBranch ?? "") : "";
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
