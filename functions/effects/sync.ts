import type { Landing } from "../../core/contracts/effect.ts";
import type { ForgeView } from "../../core/contracts/evidence.ts";
import { branchOf } from "../../core/contracts/job.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import type { PullRequestState } from "../../core/ports/forge.ts";
import { fetchRepository, isManifestProblem, manifestAt, missingBranch } from "../base-branch.ts";
import { type CaughtUp, takeInBase, takeInBranch } from "./catch-up.ts";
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

/** A squash or a rebase by hand leaves no trace of the job's commits, only a base that has all their changes. */
const wasSquashed = async ({ mirror, job }: Context, { head, base }: CaughtUp): Promise<boolean> =>
  job.pull !== null &&
  base !== job.base &&
  (await mirror.sameTree(head, base)) &&
  !(await mirror.sameTree(job.head, job.base));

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

    const byPerson = branchTip !== null && branchTip !== job.seenTip && branchTip !== job.head;
    const before = { head: job.head, base: job.base, seenTip: byPerson ? job.seenTip : branchTip };
    let now: CaughtUp = byPerson ? await takeInBranch(context, before, branchTip) : before;
    if (withBase && !now.conflict) now = await takeInBase(context, now, baseTip);
    const { head, seenTip, conflict } = now;
    // A person may have merged the base in. Its commits are not the job's change.
    const base = byPerson && !conflict ? await mirror.mergeBase(head, baseTip) : now.base;
    if (head !== job.head) await keepWork(context, head, base);
    if (conflict) return { end: "conflict", head, seenTip, conflict };
    if (!byPerson && (await wasSquashed(context, now))) {
      return { end: "merged", landing: { commit: base, sameTree: await mirror.sameTree(base, job.head) } };
    }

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
