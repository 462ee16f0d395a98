import { commitTree, mergeCommits } from "../../../adapters/git/commits.ts";
import { pathsWithMarkers } from "../../../adapters/git/diffs.ts";
import type { Conflict } from "../../../core/contracts/jobs/effect.ts";
import { FEW } from "../../../core/policy/merging/change.ts";
import { keepWork } from "../commits.ts";
import type { EffectContext } from "../handler.ts";

/** Where a job stands: its head, and the tips of the base and of its own branch that the head has taken in. */
interface Standing {
  head: string;
  base: string;
  seenTip: string | null;
}

export type CaughtUp = Standing & { conflict?: Conflict };

type Next = Omit<Standing, "head">;

/** The content of the head and of `other` together, as a commit with these parents. */
async function combine(
  context: EffectContext,
  from: Standing,
  other: string,
  parents: string[],
  message: string,
  to: Next,
): Promise<CaughtUp> {
  const { mirror } = context;
  const { commit, conflicts } = await mergeCommits(mirror, from.head, other, message);
  if (conflicts.length === 0) return { ...to, head: await commitTree(mirror.dir, commit, parents, message) };
  await keepWork(context, commit, to.base);
  const marked = await pathsWithMarkers(mirror, from.head, commit);
  const unmarked = conflicts.filter((path) => !marked.has(path)).slice(0, FEW);
  return {
    ...from,
    conflict: { ...to, parents, marked: commit, paths: conflicts.slice(0, FEW * 10), unmarked },
  };
}

async function mergeIn(
  context: EffectContext,
  from: Standing,
  other: string,
  name: string,
  to: Next,
): Promise<CaughtUp> {
  const { mirror, job } = context;
  if (await mirror.contains(from.head, other)) return { ...to, head: from.head };
  if (await mirror.contains(other, from.head)) return { ...to, head: other };
  return combine(context, from, other, [from.head, other], `Merge ${name} into card ${job.card}`, to);
}

/** Takes in what a person did to the job's branch. What they removed by force stays removed. */
export async function takeInBranch(context: EffectContext, from: Standing, tip: string): Promise<CaughtUp> {
  const { mirror, job } = context;
  const { head, base, seenTip } = from;
  const to = { base, seenTip: tip };
  if (head === seenTip) return { ...to, head: tip };
  if (seenTip === null || (await mirror.contains(tip, seenTip)))
    return mergeIn(context, from, tip, job.branch, to);
  // The job has newer work on the old tip. That work alone goes on top of the new one, without the old history.
  const rewrite = await commitTree(mirror.dir, tip, [seenTip, tip], "The person's rewrite");
  const message = `Carry the work of card ${job.card} over to the rewritten branch`;
  return combine(context, from, rewrite, [tip], message, {
    ...to,
    base: (await mirror.mergeBase(tip, base)) ?? base,
  });
}

export const takeInBase = (context: EffectContext, from: Standing, tip: string): Promise<CaughtUp> =>
  mergeIn(context, from, tip, context.job.baseBranch, { base: tip, seenTip: from.seenTip });
