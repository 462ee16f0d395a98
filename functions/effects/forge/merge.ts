import type { ResultOf } from "../../../core/contracts/jobs/effect.ts";
import { branchOf } from "../../../core/contracts/jobs/job.ts";
import { explain, Refusal } from "../../../core/contracts/refusal.ts";
import { checksMark } from "../../../core/policy/merging/checks.ts";
import { readJob } from "../../../db/jobs/journal.ts";
import { refreshIssue } from "../../issues/take-in.ts";
import type { Context, Handler } from "../handler.ts";
import { subjectFor } from "../subject.ts";
import { readChecks } from "./pull-signals.ts";
import { readPull } from "./pull-state.ts";

async function readBack(context: Context): Promise<ResultOf<"merge"> | null> {
  const pull = await readPull(context);
  return "commit" in pull ? { end: "merged", landing: pull } : null;
}

/** The issue may have been closed, unlabelled or edited since the last poll. */
async function isCalledOff(context: Context, commit: string): Promise<boolean> {
  const { db, tracker, job } = context;
  if (!tracker.board) return false;
  await refreshIssue(context, tracker.board, job.card);
  const now = await readJob(db, job.id);
  return now?.ending !== null || (now.ticketDoubt !== undefined && now.approval?.commit !== commit);
}

/** The decision may be hours old, after a rate limit or an outage. People and checks can have spoken since. */
async function isOutOfDate(context: Context, commit: string): Promise<boolean> {
  const { forge, job } = context;
  if (!forge.site || !job.pull || !job.forge) return false;
  const { feedback, changesRequestedBy } = await forge.site.discussion(job.pull.number);
  return (
    feedback.some(({ id }) => !job.heard?.includes(id)) ||
    changesRequestedBy.join() !== job.forge.changesRequestedBy.join() ||
    checksMark(await readChecks(context, commit, true)) !== checksMark(job.forge.checks)
  );
}

export const merge: Handler<"merge"> = {
  async run(context, { commit, base }) {
    const { forge, job } = context;
    const earlier = await readBack(context);
    if (earlier) return earlier;
    if ((await isCalledOff(context, commit)) || (await isOutOfDate(context, commit))) return { end: "moved" };
    const authority =
      job.approval?.commit === commit
        ? `Approved by ${job.approval.person}.`
        : "Allowed by merge_policy: auto.";
    const message = `Merge card ${job.card}: ${await subjectFor(context)}\n\n${authority}`;
    try {
      const pull = {
        branch: branchOf(job),
        baseBranch: job.pin.baseBranch,
        head: commit,
        number: job.pull?.number,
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
