import { commitTree, mergeCommits } from "../../adapters/git/commits.ts";
import type { Conflict } from "../../core/contracts/effect.ts";
import { branchOf } from "../../core/contracts/job.ts";
import { FEW } from "../../core/policy/change.ts";
import type { Context } from "./handler.ts";
import { keepWork } from "./work.ts";

/** Where a job stands: its head, and the tips of the base and of its own branch that the head has taken in. */
interface Standing {
  head: string;
  base: string;
  seenTip: string | null;
}

export type CaughtUp = Standing & { conflict?: Conflict };

async function mergeIn(
  context: Context,
  from: Standing,
  other: string,
  name: string,
  to: Omit<Standing, "head">,
): Promise<CaughtUp> {
  const { mirror, job } = context;
  if (await mirror.contains(from.head, other)) return { ...to, head: from.head };
  if (await mirror.contains(other, from.head)) return { ...to, head: other };
  const { commit, conflicts } = await mergeCommits(
    mirror,
    from.head,
    other,
    `Merge ${name} into card ${job.card}`,
  );
  if (conflicts.length === 0) return { ...to, head: commit };
  await keepWork(context, commit, to.base);
  return { ...from, conflict: { ...to, other, marked: commit, paths: conflicts.slice(0, FEW * 10) } };
}

/** Takes in what a person did to the job's branch. What they removed by force stays removed. */
export async function takeInBranch(context: Context, from: Standing, tip: string): Promise<CaughtUp> {
  const { mirror, job } = context;
  const { head, base, seenTip } = from;
  const to = { base, seenTip: tip };
  if (head === seenTip) return { ...to, head: tip };
  // The job has newer work. A commit that turns the old tip into the new one lets git keep both.
  const rewritten = seenTip !== null && !(await mirror.contains(tip, seenTip));
  const other = rewritten
    ? await commitTree(mirror.dir, tip, [seenTip, tip], "Take over the rewritten branch")
    : tip;
  return mergeIn(context, from, other, branchOf(job), to);
}

export const takeInBase = (context: Context, from: Standing, tip: string): Promise<CaughtUp> =>
  mergeIn(context, from, tip, context.job.pin.baseBranch, { base: tip, seenTip: from.seenTip });
