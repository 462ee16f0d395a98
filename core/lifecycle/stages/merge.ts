import { short } from "../../contracts/card.ts";
import type { PinnedJob } from "../../contracts/job.ts";
import { evidenceOf, gatesGreen, mergeHolds } from "../../policy/merge-conditions.ts";
import { assign } from "../passes.ts";
import { bullets, type Decision, type Stage, stuck } from "../stage.ts";
import { land, sync } from "../syncing.ts";

function askToMerge(job: PinnedJob, holds: string[]): Decision {
  const message = `${short(job.head)} passed its gates. Merge it into ${job.pin.baseBranch}?\nA person decides, because:\n${bullets(holds)}`;
  return {
    ask: {
      cause: "merge",
      message,
      options: [
        { key: "merge", label: "Merge" },
        { key: "adjust", label: "Ask for changes" },
        { key: "discard", label: "Discard" },
      ],
    },
  };
}

export const merge: Stage = {
  decide(job) {
    if (!gatesGreen(job)) return { go: "validate" };
    const { forge } = evidenceOf(job);
    const turn = `merge:${job.pin.baseBranch}`;
    const approved = job.approval?.commit === job.head;
    if (!forge) return sync(job.turn === turn);
    if (job.pull?.head !== job.head || forge.branchTip !== job.head) return { go: "pull_request" };

    const holds = mergeHolds(job);
    if (!approved && holds.length > 0) {
      return job.pull.holds.join() === holds.join() ? askToMerge(job, holds) : { go: "pull_request" };
    }
    if (job.turn !== turn) return { queue: turn };
    if (forge.baseTip !== job.base) return sync(true);
    return { do: { kind: "merge", name: "merge", commit: job.head, base: job.base } };
  },
  results: {
    merge(job, result) {
      if (result.end === "merged") return land(job, result.landing);
      job.forge = null;
      return result.end === "refused" ? stuck("forge", result.reason) : undefined;
    },
  },
  answers: {
    merge(job, { person }) {
      job.approval = { commit: job.head, person };
    },
    adjust(job, { person, input }) {
      job.adjustedBy = person;
      job.resync = "branch";
      return assign(job, { role: "adjust", instruction: input.note ?? "" });
    },
    discard: (_, { person }) => ({ end: "discarded", message: `${person} discarded the change.` }),
  },
};
