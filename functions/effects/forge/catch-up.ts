import { settleMerge } from "../../../adapters/git/clone/merges.ts";
import { commitTree, mergeCommits } from "../../../adapters/git/commits.ts";
import { pathsWithMarkers } from "../../../adapters/git/diffs.ts";
import type { Conflict } from "../../../core/contracts/jobs/effect.ts";
import { mergeSubject } from "../../../core/formats/commit-message.ts";
import { FEW } from "../../../core/policy/merging/change.ts";
import { commitFor } from "../commit-message.ts";
import { keepWork } from "../commits.ts";
import type { EffectContext } from "../handler.ts";
import { subjectFor } from "../subject.ts";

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
  subject: string,
  to: Next,
): Promise<CaughtUp> {
  const { mirror, forge } = context;
  const merged = await mergeCommits(mirror, from.head, other);
  const sides = { base: to.base, head: from.head, other };
  const { commit, conflicts } = await settleMerge(mirror, await forge.remote(), sides, merged);
  if (conflicts.length === 0) return { ...to, head: await commitFor(context, commit, parents, subject) };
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
  return combine(context, from, other, [from.head, other], mergeSubject(name, job.branch), to);
}

/** The job's work since `old` alone goes on top of `tip`, without the history of `old`. */
async function carryOver(
  context: EffectContext,
  from: Standing,
  old: string,
  tip: string,
  to: Next,
): Promise<CaughtUp> {
  const rewrite = await commitTree(context.mirror.dir, tip, [old, tip], "The rewrite");
  return combine(context, from, rewrite, [tip], await subjectFor(context), to);
}

/** Takes in what a person did to the job's branch. What they removed by force stays removed. */
export async function takeInBranch(context: EffectContext, from: Standing, tip: string): Promise<CaughtUp> {
  const { mirror, job } = context;
  const { head, base, seenTip } = from;
  const to = { base, seenTip: tip };
  if (head === seenTip) return { ...to, head: tip };
  if (seenTip === null || (await mirror.contains(tip, seenTip)))
    return mergeIn(context, from, tip, job.branch, to);
  return carryOver(context, from, seenTip, tip, { ...to, base: (await mirror.mergeBase(tip, base)) ?? base });
}

/** Whether the job has moved to a base branch that lacks the commit which its work builds on. */
export const hasLeftItsBase = async ({ mirror, job }: EffectContext, tip: string): Promise<boolean> =>
  job.otherBase?.to === job.baseBranch && !(await mirror.contains(tip, job.base));

export async function takeInBase(context: EffectContext, from: Standing, tip: string): Promise<CaughtUp> {
  const to = { base: tip, seenTip: from.seenTip };
  return (await hasLeftItsBase(context, tip))
    ? carryOver(context, from, from.base, tip, to)
    : mergeIn(context, from, tip, context.job.baseBranch, to);
}
