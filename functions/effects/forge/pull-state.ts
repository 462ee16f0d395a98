import { mergeCommits } from "../../../adapters/git/commits.ts";
import type { Mirror } from "../../../adapters/git/mirror.ts";
import type { Landing } from "../../../core/contracts/jobs/effect.ts";
import type { PullRequestState } from "../../../core/ports/forge.ts";
import { fetchRepository } from "../../base/branch.ts";
import { restoreWork } from "../commits.ts";
import type { EffectContext } from "../handler.ts";

/** A squash or a rebase by hand leaves no trace of the commits, only a base that has all their changes. */
async function wasSquashed(mirror: Mirror, head: string, baseTip: string): Promise<boolean> {
  const fork = await mirror.mergeBase(head, baseTip);
  if (!fork || fork === baseTip || (await mirror.sameTree(head, fork))) return false;
  const { commit, conflicts } = await mergeCommits(mirror, head, baseTip);
  return conflicts.length === 0 && mirror.sameTree(commit, baseTip);
}

/** Fetches, and reads the job's pull request. */
export async function readPull(
  context: EffectContext,
): Promise<Exclude<PullRequestState, { state: "merged" }> | Landing> {
  const { forge, mirror, job } = context;
  const { baseBranch } = job;
  await fetchRepository(context);
  await restoreWork(context);
  const branches = await mirror.branches();
  const [baseTip, branchTip] = [branches.get(baseBranch), branches.get(job.branch)];
  const read = (head: string): Promise<PullRequestState> =>
    forge.readPullRequest({ branch: job.branch, baseBranch, head, number: job.pull.opened?.number });
  const landing = async (commit: string): Promise<Landing> => ({
    commit,
    sameTree: await mirror.sameTree(commit, job.head),
    byPerson:
      branchTip !== undefined && ![job.pull.seenTip, job.head, job.pull.opened?.head].includes(branchTip),
  });

  const pushed = job.pull.opened?.head ?? job.head;
  const pull = await read(pushed);
  if (pull.state === "merged") {
    // What a person added to the branch before merging it belongs to the landing.
    const added = branchTip && branchTip !== pushed && (await mirror.contains(branchTip, pushed));
    const whole = added ? await read(branchTip) : pull;
    return landing(whole.state === "merged" ? whole.commit : pull.commit);
  }
  const baseMoved = job.pull.opened && baseTip && baseTip !== job.base;
  return baseMoved && (await wasSquashed(mirror, branchTip ?? pushed, baseTip)) ? landing(baseTip) : pull;
}
