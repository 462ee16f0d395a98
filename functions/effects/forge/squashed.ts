import { mergeCommits } from "../../../adapters/git/commits.ts";
import { cardsOf, ownLineBetween } from "../../../adapters/git/history.ts";
import { mergedJobs } from "../../../db/receipts/occasions.ts";
import type { EffectContext } from "../handler.ts";

async function isAnotherCards({ db, mirror, job }: EffectContext, commit: string): Promise<boolean> {
  const named = (await cardsOf(mirror, [commit])).get(commit);
  if (named !== undefined) return named !== job.card;
  return (await mergedJobs(db, job.project)).some((it) => it.commit === commit && it.job !== job.id);
}

/**
 * A squash or a rebase by hand leaves no trace of the job's commits, only a base that has all their changes. This finds the
 * commit that completed them, which a revert of the card would undo. Another card that made the same change does not count.
 */
export async function squashOf(
  context: EffectContext,
  head: string,
  baseTip: string,
): Promise<string | null> {
  const { mirror } = context;
  const hasChanges = async (commit: string): Promise<boolean> => {
    const merged = await mergeCommits(mirror, head, commit);
    return merged.conflicts.length === 0 && mirror.sameTree(merged.commit, commit);
  };
  const fork = await mirror.mergeBase(head, baseTip);
  if (!fork || fork === baseTip || (await mirror.sameTree(head, fork)) || !(await hasChanges(baseTip)))
    return null;

  // The last of these always has the changes.
  let commits = await ownLineBetween(mirror, fork, baseTip);
  while (commits.length > 1) {
    const half = Math.floor(commits.length / 2);
    commits = (await hasChanges(commits[half - 1] ?? baseTip)) ? commits.slice(0, half) : commits.slice(half);
  }
  const [found = baseTip] = commits;
  return (await isAnotherCards(context, found)) ? null : found;
}
