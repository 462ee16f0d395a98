import type { Fact, HistoryEntry } from "../contracts/jobs/fact.ts";
import { answerable, isApproved, isPinned, type Job } from "../contracts/jobs/job.ts";
import { mergeConditions } from "../policy/merging/conditions.ts";
import { optionOfReply, repliedWait } from "./messages.ts";
import { SLOT } from "./stage.ts";

function pauseOf({ stage, activity: { wait, sleep, wants } }: Job): HistoryEntry["pause"] {
  const cause = wait?.cause ?? sleep?.cause ?? (wants && (wants === SLOT ? "slot" : "turn"));
  return cause ? { stage, cause, forPerson: wait !== undefined } : null;
}

/** What to store beside the fact that took a job from `before` to `after`. Null for most facts. */
export function historyEntry(before: Job, fact: Fact, after: Job): HistoryEntry | null {
  const entry: HistoryEntry = {};
  const pause = pauseOf(after);
  const goesOn =
    pause?.cause === pauseOf(before)?.cause && after.activity.wait?.id === before.activity.wait?.id;
  if (!goesOn || fact.type === "answered") entry.pause = pause;
  if (fact.type === "answered")
    entry.chosen = answerable(before)?.options.find(({ key }) => key === fact.answer.option)?.label;
  const replied = fact.type === "told" && repliedWait(before, fact);
  if (replied) {
    entry.pause = pause;
    entry.chosen = replied.options.find(({ key }) => key === optionOfReply(replied, fact))?.label;
  }
  if (after.merged && !before.merged && before.stage === "merge" && isPinned(before)) {
    const approvedBy = (isApproved(before) && before.pull.approval?.person) || null;
    entry.atMerge = { commit: before.head, approvedBy, conditions: mergeConditions(before) };
  }
  return Object.keys(entry).length > 0 ? entry : null;
}
