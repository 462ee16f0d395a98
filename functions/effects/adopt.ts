import { isPinned } from "../../core/contracts/jobs/job.ts";
import { readJob } from "../../db/jobs/journal.ts";
import { fetchRepository } from "../base/branch.ts";
import { keepWork, restoreWork } from "./commits.ts";
import type { Handler } from "./handler.ts";

export const adopt: Handler<"adopt"> = {
  async run(context, effect) {
    const { db, mirror, job } = context;
    const earlier = await readJob(db, effect.job);
    if (!earlier || !isPinned(earlier)) throw new Error(`Job ${effect.job} has no work.`);
    await fetchRepository(context);
    await restoreWork({ ...context, job: earlier });
    // What people have pushed to its branch since belongs to that work. So does their rewrite of it.
    const tip = (await mirror.branches()).get(earlier.branch);
    const isNewer =
      tip && (earlier.head === earlier.pull.seenTip || (await mirror.contains(tip, earlier.head)));
    const head = isNewer ? tip : earlier.head;
    // What another base branch had is no part of the work, and must not come along.
    const from = earlier.baseBranch === job.baseBranch ? undefined : earlier.baseBranch;
    const base = (!from && (await mirror.mergeBase(head, job.base))) || earlier.base;
    if (head !== base) await keepWork(context, head, base);
    const { report, leftOut, forced, staged, unmarkedConflicts } = earlier.change;
    return { head, base, from, report, leftOut, forced, staged, unmarkedConflicts };
  },
};
