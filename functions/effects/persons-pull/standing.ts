import { mergeCommits } from "../../../adapters/git/commits.ts";
import { existingPullsOf } from "../../../adapters/pull-cards.ts";
import { TRIGGER_LABEL } from "../../../core/contracts/card.ts";
import type { Landing } from "../../../core/contracts/jobs/effect.ts";
import { type Job, personsPull } from "../../../core/contracts/jobs/job.ts";
import { Refusal } from "../../../core/contracts/refusal.ts";
import type { ExistingPull } from "../../../core/ports/forge.ts";
import { readCard } from "../../../db/board/cards.ts";
import { fetchRepository } from "../../base/branch.ts";
import { readPull } from "../forge/pull-state.ts";
import type { EffectContext } from "../handler.ts";

// Where a person's pull request stands, for the effects of the job that looks after it.

export const CLOSED = "The pull request was closed.";
export const UNLABELLED = `The label ${TRIGGER_LABEL} was removed.`;

/** Null if it was deleted. */
export const readPersonsPull = (context: EffectContext<Job>): Promise<ExistingPull | null> =>
  existingPullsOf(context).read(personsPull(context.job)?.number ?? 0);

/** Why the job has to end although its pull request is open, or null. */
export async function whyCalledOff(
  { db, job }: EffectContext<Job>,
  pull: ExistingPull,
): Promise<string | null> {
  const { pull: known } = await readCard(db, job.project, job.card);
  if (known?.labelledAt && !pull.labels.includes(TRIGGER_LABEL)) return UNLABELLED;
  const isSame = !pull.fromFork && pull.branch === job.branch;
  return isSame ? null : `The branch ${job.branch} was deleted or renamed.`;
}

/** The newest commit of the base branch that `head` contains. */
export async function forkOf({ mirror }: EffectContext<Job>, head: string, baseTip: string): Promise<string> {
  const fork = await mirror.mergeBase(head, baseTip);
  if (fork) return fork;
  const remedy = "Rebase it onto its base, or give it another base.";
  throw new Refusal("conflict", "The pull request has no commit in common with its base.", remedy);
}

/** Fetches, and gives the pull request's merge if it has one. A forge may never learn of a merge that was pushed. */
export async function landingOf(context: EffectContext, pull: ExistingPull | null): Promise<Landing | null> {
  const { mirror, job } = context;
  await fetchRepository(context);
  const branches = await mirror.branches();
  const [tip, baseTip, seen] = [branches.get(job.branch), branches.get(job.baseBranch), job.pull.seenTip];
  // A branch without commits of its own is in its base too, and has not been merged.
  const hadCommits = seen !== null && seen !== job.base;
  const isInBase = hadCommits && tip && baseTip && (await mirror.contains(baseTip, tip));
  if (pull?.state === "open" ? !isInBase : pull?.state !== "merged" && !hadCommits) return null;
  const found = await readPull(context);
  return "commit" in found ? found : null;
}

/**
 * What the head would be without the agent: the person's branch, with git's own merge of the base where the job has
 * merged that in. Whatever the head has beyond this commit is the factory's.
 */
export async function withoutAgent(
  { mirror, job }: EffectContext,
  base = job.base,
  tip = job.pull.seenTip,
): Promise<string> {
  if (!personsPull(job) || job.merged || !tip) return base;
  return (await mirror.contains(tip, base)) ? tip : (await mergeCommits(mirror, tip, base)).commit;
}
