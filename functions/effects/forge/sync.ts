import { short } from "../../../core/contracts/card.ts";
import { personsPull } from "../../../core/contracts/jobs/job.ts";
import { Refusal } from "../../../core/contracts/refusal.ts";
import { missingBranch } from "../../base/branch.ts";
import { takeInDiscussion } from "../../pulls/comments.ts";
import { keepWork } from "../commits.ts";
import type { EffectContext, Handler } from "../handler.ts";
import { syncPersonsPull } from "../persons-pull/sync.ts";
import { type CaughtUp, hasLeftItsBase, takeInBase, takeInBranch } from "./catch-up.ts";
import { readChecks } from "./pull-signals.ts";
import { readPull } from "./pull-state.ts";
import { newRules, rulesAt } from "./rules.ts";

async function refuseOldHistory(
  { mirror, job }: EffectContext,
  head: string,
  baseTip: string,
): Promise<void> {
  if ((await mirror.contains(baseTip, job.base)) || !(await mirror.contains(head, job.base))) return;
  const { base, baseBranch, branch } = job;
  // A plain rebase would take the dropped commits along.
  const rebase = ` Or fetch, move the work over, and push it by force: git rebase --onto origin/${baseBranch} ${short(base)} ${branch}`;
  throw new Refusal(
    "conflict",
    `${baseBranch} was rewritten, and no longer has ${short(base)}, which this job builds on. Merging would bring the old history back.`,
    `Restore it, or skip the card and move it back to To do.${job.pull.seenTip ? rebase : ""}`,
  );
}

/** Takes in what people pushed to the job's branch and, if asked, what has landed on its base. */
export const sync: Handler<"sync"> = {
  async run(context, { withBase }) {
    const { mirror, job, project } = context;
    if (personsPull(job)) return syncPersonsPull(context, withBase);
    const { baseBranch } = job;
    const pull = await readPull(context);
    if ("commit" in pull) return { end: "merged", landing: pull };
    if (pull.state === "closed") return { end: "closed" };
    const branches = await mirror.branches();
    const baseTip = branches.get(baseBranch);
    if (!baseTip) throw missingBranch(baseBranch, project.repo);
    const branchTip = branches.get(job.branch) ?? null;
    const byPerson = branchTip !== null && branchTip !== job.pull.seenTip && branchTip !== job.head;
    const before = { head: job.head, base: job.base, seenTip: byPerson ? job.pull.seenTip : branchTip };
    let now: CaughtUp = byPerson ? await takeInBranch(context, before, branchTip) : before;
    const moved = await hasLeftItsBase(context, baseTip);
    if ((withBase || byPerson) && !moved) await refuseOldHistory(context, now.head, baseTip);
    if ((withBase || moved) && !now.conflict) now = await takeInBase(context, now, baseTip);
    const { head, seenTip, conflict } = now;
    // A person may have merged the base in. Its commits are not the job's change.
    const base = (byPerson && !conflict && (await mirror.mergeBase(head, baseTip))) || now.base;
    if (head !== job.head) await keepWork(context, head, base);
    if (conflict) return { end: "conflict", head, seenTip, conflict, byPerson };

    const checks = await readChecks(context, head, branchTip === head);
    const { site } = context.forge;
    const said =
      site && job.pull.opened && (await takeInDiscussion(context, site, job, job.pull.opened.number));
    const changesRequestedBy = pull.state === "open" ? pull.changesRequestedBy : [];
    const policyNow =
      job.pin.manifest.merge_policy === "auto"
        ? ((await rulesAt(context, baseTip))?.merge_policy ?? "unreadable")
        : "human";
    return {
      end: "synced",
      base,
      byPerson,
      forge: {
        head,
        baseTip,
        branchTip,
        policyNow,
        checks,
        changesRequestedBy,
        approvedBy: said?.approvedBy,
      },
      rules: await newRules(context, base, baseTip),
    };
  },
};
