import type { ResultOf } from "../../../core/contracts/jobs/effect.ts";
import { explain, Refusal } from "../../../core/contracts/refusal.ts";
import { revertLine } from "../../../core/formats/commit-message.ts";
import { authorityOf, isCalledOff, isOutOfDate } from "../../../core/policy/merging/last-look.ts";
import { readJob } from "../../../db/jobs/journal.ts";
import { refreshIssue } from "../../issues/take-in.ts";
import { takeInDiscussion } from "../../pulls/comments.ts";
import { messageFor } from "../commit-message.ts";
import type { EffectContext, Handler } from "../handler.ts";
import { subjectFor } from "../subject.ts";
import { readChecks } from "./pull-signals.ts";
import { readPull } from "./pull-state.ts";

async function readBack(context: EffectContext): Promise<ResultOf<"merge"> | null> {
  const pull = await readPull(context);
  return "commit" in pull ? { end: "merged", landing: pull } : null;
}

/** Reads the issue and the pull request afresh. */
async function stillStands(context: EffectContext, commit: string): Promise<boolean> {
  const { db, tracker, forge, job } = context;
  if (tracker.board) await refreshIssue(context, tracker.board, job.card);
  if (forge.site && job.pull.opened) {
    const said = await takeInDiscussion(context, forge.site, job, job.pull.opened.number);
    if (isOutOfDate(job.pull, said, await readChecks(context, commit, true))) return false;
  }
  const now = await readJob(db, job.id);
  return now !== null && !isCalledOff(now);
}

export const merge: Handler<"merge"> = {
  async run(context, { commit, base }) {
    const { forge, job } = context;
    const earlier = await readBack(context);
    if (earlier) return earlier;
    if (!(await stillStands(context, commit))) return { end: "moved" };

    // Release tools know a revert by this line, and a squash leaves no other commit that has it.
    const reverts = job.origin.kind === "revert" ? `${revertLine(job.origin.reversal.commit)}\n\n` : "";
    const message = await messageFor(context, await subjectFor(context), reverts + authorityOf(job));
    try {
      const pull = {
        branch: job.branch,
        baseBranch: job.baseBranch,
        head: commit,
        number: job.pull.opened?.number,
      };
      const reply = await forge.merge({ ...pull, base, message });
      if (reply !== "sent") return { end: reply };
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
