import type { ResultOf } from "../../core/contracts/effect.ts";
import { branchOf } from "../../core/contracts/job.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import type { Context, Handler } from "./handler.ts";
import { readPull } from "./pull-state.ts";
import { subjectFor } from "./subject.ts";

async function readBack(context: Context): Promise<ResultOf<"merge"> | null> {
  const pull = await readPull(context);
  return "commit" in pull ? { end: "merged", landing: pull } : null;
}

export const merge: Handler<"merge"> = {
  async run(context, { commit, base }) {
    const { forge, job } = context;
    const earlier = await readBack(context);
    if (earlier) return earlier;
    const authority =
      job.approval?.commit === commit
        ? `Approved by ${job.approval.person}.`
        : "Allowed by merge_policy: auto.";
    const message = `Merge card ${job.card}: ${await subjectFor(context)}\n\n${authority}`;
    try {
      const pull = { branch: branchOf(job), baseBranch: job.pin.baseBranch, head: commit };
      if ((await forge.merge({ ...pull, base, message })) === "moved") return { end: "moved" };
    } catch (error) {
      if (error instanceof Refusal && error.code === "conflict")
        return { end: "refused", reason: explain(error) };
      throw error;
    }
    const landed = await readBack(context);
    if (landed) return landed;
    throw new Refusal(
      "unavailable",
      "The forge took the merge, but does not show it yet.",
      "Look at the pull request there.",
    );
  },
  readBack,
};
