import { mergeCommits } from "../../adapters/git/commits.ts";
import type { Landing } from "../../core/contracts/effect.ts";
import type { ForgeView } from "../../core/contracts/evidence.ts";
import { branchOf } from "../../core/contracts/job.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import { FEW } from "../../core/policy/change.ts";
import type { PullRequestState } from "../../core/ports/forge.ts";
import { fetchRepository, isManifestProblem, manifestAt, missingBranch } from "../base-branch.ts";
import type { Context, Handler } from "./handler.ts";
import { keepWork, restoreWork } from "./work.ts";

/** Fetches, and reads the job's pull request. */
export async function readPull(
  context: Context,
): Promise<Exclude<PullRequestState, { state: "merged" }> | Landing> {
  const { forge, mirror, job } = context;
  await fetchRepository(context);
  await restoreWork(context);
  const ref = { branch: branchOf(job), baseBranch: job.pin.baseBranch, head: job.pull?.head ?? job.head };
  const pull = await forge.readPullRequest(ref);
  if (pull.state !== "merged") return pull;
  return { commit: pull.commit, sameTree: await mirror.sameTree(pull.commit, job.head) };
}

async function policyAt(context: Context, tip: string): Promise<ForgeView["policyNow"]> {
  try {
    // A base branch without a manifest of its own goes by the default branch's.
    const fallback = async (): Promise<string> =>
      (await context.mirror.branches()).get((await context.forge.defaultBranch()) ?? "") ?? tip;
    const loaded = (await manifestAt(context, tip)) ?? (await manifestAt(context, await fallback()));
    return loaded?.manifest.merge_policy ?? "human";
  } catch (error) {
    if (isManifestProblem(error)) return "unreadable";
    throw error;
  }
}

/** Takes in what people pushed to the job's branch and, if asked, what has landed on its base. */
export const sync: Handler<"sync"> = {
  async run(context, { withBase }) {
    const { mirror, ci, job, project } = context;
    const { baseBranch } = job.pin;
    const pull = await readPull(context);
    if ("commit" in pull) return { end: "merged", landing: pull };
    if (pull.state === "closed") return { end: "closed" };
    const branches = await mirror.branches();
    const baseTip = branches.get(baseBranch);
    if (!baseTip) throw missingBranch(baseBranch, project.repo);
    const branchTip = branches.get(branchOf(job)) ?? null;
    if (withBase && !(await mirror.contains(baseTip, job.base))) {
      throw new Refusal(
        "conflict",
        `${baseBranch} was rewritten, and no longer has the commit that this job started from. Merging would bring the old history back.`,
        "Restore it, or skip the card and move it back to To do.",
      );
    }

    let { head, base } = job;
    const byPerson = branchTip !== null && !(await mirror.contains(head, branchTip));
    const others = [
      ...(byPerson ? [{ other: branchTip, name: branchOf(job), base }] : []),
      ...(withBase ? [{ other: baseTip, name: baseBranch, base: baseTip }] : []),
    ];
    for (const { other, name, base: nextBase } of others) {
      // What a person replaced by force stays replaced, unless the job has newer work on top of it.
      const replaces = other === branchTip && head === job.pull?.head && (await mirror.contains(other, base));
      if (replaces || (await mirror.contains(other, head))) {
        head = other;
      } else if (!(await mirror.contains(head, other))) {
        const { commit, conflicts } = await mergeCommits(
          mirror,
          head,
          other,
          `Merge ${name} into card ${job.card}`,
        );
        if (conflicts.length > 0) {
          await keepWork(context, commit, nextBase);
          if (head !== job.head) await keepWork(context, head);
          const conflict = { other, base: nextBase, marked: commit, paths: conflicts.slice(0, FEW * 10) };
          return { end: "conflict", head, conflict };
        }
        head = commit;
      }
      base = nextBase;
    }
    // A person may have merged the base in. Its commits are not the job's change.
    if (byPerson) base = await mirror.mergeBase(head, baseTip);
    if (head !== job.head) await keepWork(context, head, base);

    const checks = await ci.checks(head).catch((error) => ({
      state: "unreadable" as const,
      message: `the forge's checks could not be read: ${explain(error)}`,
    }));
    const changesRequestedBy = pull.state === "open" ? pull.changesRequestedBy : [];
    const policyNow = job.pin.manifest.merge_policy === "auto" ? await policyAt(context, baseTip) : "human";
    return {
      end: "synced",
      base,
      byPerson,
      forge: { head, baseTip, branchTip, policyNow, checks, changesRequestedBy },
    };
  },
};
