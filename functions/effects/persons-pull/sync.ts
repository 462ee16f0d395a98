import { isDeepStrictEqual } from "node:util";
import { conflictsWith } from "../../../adapters/git/commits.ts";
import type { ResultOf } from "../../../core/contracts/jobs/effect.ts";
import { missingBranch } from "../../base/branch.ts";
import { takeInDiscussion } from "../../pulls/comments.ts";
import { keepWork, restoreWork } from "../commits.ts";
import { type CaughtUp, takeInBase, takeInBranch } from "../forge/catch-up.ts";
import { readChecks } from "../forge/pull-signals.ts";
import { newRules, rulesAt } from "../forge/rules.ts";
import type { EffectContext } from "../handler.ts";
import { CLOSED, forkOf, landingOf, readPersonsPull, whyCalledOff } from "./standing.ts";

/** Whether the unpushed work would bring back commits that people have taken off the branch, or those of a former base. */
async function isOvertaken({ mirror, job }: EffectContext, tip: string, baseTip: string): Promise<boolean> {
  const seen = job.pull.seenTip ?? tip;
  if (job.head === seen || (await mirror.contains(tip, job.head))) return false;
  if (!(await mirror.contains(tip, seen))) return true;
  return !(await mirror.contains(tip, job.base)) && !(await mirror.contains(baseTip, job.base));
}

/** Being behind is nothing to mend. The base comes in for a conflict, or where the job's own work cannot be judged without. */
async function needsBase(
  context: EffectContext,
  now: CaughtUp,
  baseTip: string,
  asked: boolean,
): Promise<boolean> {
  if (now.base === baseTip) return false;
  if (await conflictsWith(context.mirror, now.head, baseTip)) return true;
  if (now.head === now.seenTip) return false;
  const [then, today] = [await rulesAt(context, now.base), await rulesAt(context, baseTip)];
  return asked || !isDeepStrictEqual([then?.setup, then?.validate], [today?.setup, today?.validate]);
}

/** Takes in what people have done to their pull request. */
export async function syncPersonsPull(context: EffectContext, withBase: boolean): Promise<ResultOf<"sync">> {
  const { mirror, forge, job, project } = context;
  const pull = await readPersonsPull(context);
  if (pull && pull.state !== "closed" && pull.baseBranch !== job.baseBranch)
    return { end: "retargeted", baseBranch: pull.baseBranch };
  const landing = await landingOf(context, pull);
  if (landing) return { end: "merged", landing };
  if (pull?.state !== "open") return { end: "withdrawn", reason: CLOSED };
  const branches = await mirror.branches();
  const [tip, baseTip] = [branches.get(job.branch), branches.get(job.baseBranch)];
  const reason = await whyCalledOff(context, pull);
  if (reason || !tip) return { end: "withdrawn", reason: reason ?? `The branch ${job.branch} was deleted.` };
  if (!baseTip) throw missingBranch(job.baseBranch, project.repo);

  await restoreWork(context);
  const byPerson = tip !== job.pull.seenTip && tip !== job.head;
  const dropped = await isOvertaken(context, tip, baseTip);
  let now: CaughtUp = { head: job.head, base: job.base, seenTip: job.pull.seenTip };
  if (dropped || (await mirror.contains(tip, job.head))) now = { ...now, head: tip, seenTip: tip };
  else if (byPerson) now = await takeInBranch(context, now, tip);
  now.base = await forkOf(context, now.head, baseTip);
  if (!now.conflict && (await needsBase(context, now, baseTip, withBase)))
    now = await takeInBase(context, now, baseTip);
  const { head, base, seenTip, conflict } = now;
  if (head !== job.head && head !== base) await keepWork(context, head, base);
  // Comments are read first, so that one push can carry the conflict's resolution and the answer to them.
  const said = forge.site && (await takeInDiscussion(context, forge.site, job, pull.number));
  if (conflict)
    return { end: "conflict", head, seenTip, conflict, byPerson, pull: { baseTip, dropped, base } };

  const { changesRequestedBy = [], approvedBy } = said ?? {};
  const checks = await readChecks(context, head, head === tip);
  return {
    end: "synced",
    base,
    byPerson,
    forge: { head, baseTip, branchTip: tip, policyNow: "human", checks, changesRequestedBy, approvedBy },
    rules: await newRules(context, baseTip, baseTip),
    pull: { baseTip, dropped },
  };
}
