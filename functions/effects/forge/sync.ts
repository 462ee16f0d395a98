import { isDeepStrictEqual } from "node:util";
import type { NewRules } from "../../../core/contracts/jobs/effect.ts";
import type { Manifest } from "../../../core/contracts/projects/manifest.ts";
import { Refusal } from "../../../core/contracts/refusal.ts";
import { loadManifest } from "../../../core/formats/manifest/manifest.ts";
import { isManifestProblem, manifestAt, missingBranch } from "../../base-branch.ts";
import { takeInDiscussion } from "../../pull-comments.ts";
import { keepWork } from "../commits.ts";
import type { EffectContext, Handler } from "../handler.ts";
import { type CaughtUp, hasLeftItsBase, takeInBase, takeInBranch } from "./catch-up.ts";
import { readChecks } from "./pull-signals.ts";
import { readPull } from "./pull-state.ts";

/** What decides how a change is judged. A job takes these from the base that it has merged in. */
const judgingKeys = [
  "setup",
  "after_checkout",
  "env",
  "validate",
  "components",
  "test_inventory",
  "require_failing_test",
  "protected_paths",
  "docs",
  "preview",
  "review_mode",
  "max_diff_lines",
  "max_touched_components",
] as const;

/** Null if it cannot be read. */
async function rulesAt(context: EffectContext, commit: string): Promise<Manifest | null> {
  try {
    // A base branch without a manifest of its own goes by the default branch's.
    const fallback = async (): Promise<string> =>
      (await context.mirror.branches()).get((await context.forge.defaultBranch()) ?? "") ?? commit;
    const loaded = (await manifestAt(context, commit)) ?? (await manifestAt(context, await fallback()));
    return (loaded ?? loadManifest("")).manifest;
  } catch (error) {
    if (isManifestProblem(error)) return null;
    throw error;
  }
}

/** The base's rules, if they are not those that the job's evidence was gathered under. */
async function newRules(
  context: EffectContext,
  base: string,
  baseTip: string,
): Promise<NewRules | undefined> {
  const { pin } = context.job;
  const change = context.job.change.inspected;
  const manifest = base === baseTip ? await rulesAt(context, base) : null;
  const changed = judgingKeys.filter(
    (key) => manifest && !isDeepStrictEqual(manifest[key], pin.manifest[key]),
  );
  // A stored change without `withheld` was inspected by a version that knew fewer conditions.
  if (changed.length === 0 && (!change || change.withheld)) return;
  return Object.fromEntries(changed.map((key) => [key, manifest?.[key] ?? null]));
}

async function refuseOldHistory(
  { mirror, job }: EffectContext,
  head: string,
  baseTip: string,
): Promise<void> {
  if ((await mirror.contains(baseTip, job.base)) || !(await mirror.contains(head, job.base))) return;
  const rebase = job.pull.seenTip ? `rebase ${job.branch} onto it, ` : "";
  throw new Refusal(
    "conflict",
    `${job.baseBranch} was rewritten, and no longer has the commit that this job started from. Merging would bring the old history back.`,
    `Restore it, ${rebase}or skip the card and move it back to To do.`,
  );
}

/** Takes in what people pushed to the job's branch and, if asked, what has landed on its base. */
export const sync: Handler<"sync"> = {
  async run(context, { withBase }) {
    const { mirror, job, project } = context;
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
