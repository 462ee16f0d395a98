import type { Landing } from "../../../core/contracts/jobs/effect.ts";
import type { PullRequestState } from "../../../core/ports/forge.ts";
import { fetchRepository } from "../../base/branch.ts";
import { restoreWork } from "../commits.ts";
import type { EffectContext } from "../handler.ts";
import { squashOf } from "./squashed.ts";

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
  const squash = baseMoved && (await squashOf(context, branchTip ?? pushed, baseTip));
  return squash ? landing(squash) : pull;
}
