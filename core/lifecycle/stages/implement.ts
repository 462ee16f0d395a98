import type { Conflict, PassResult } from "../../contracts/jobs/effect.ts";
import { type PinnedJob, revertDue } from "../../contracts/jobs/job.ts";
import { interruption, pass, ranItsCourse } from "../passes.ts";
import { bullets, type Stage, stuck, type Verdict } from "../stage.ts";
import { resumeAfterConflict } from "../syncing.ts";

/** Tries the task again while `recovery_max_attempts` allows, and then asks. */
function recover(job: PinnedJob, cause: "unfinished" | "no_change", setback: string): Verdict {
  job.assignment.setback = setback;
  if (job.attempts.recovery++ < job.pin.manifest.recovery_max_attempts) return;
  const advice =
    cause === "no_change"
      ? "Resume with a note that says what to change, or skip the card if there is nothing to do."
      : "Read its log, then resume, which runs a new pass on the work that was committed.";
  return stuck(cause, `${setback}\n${advice}`);
}

/** A result's lists already hold what is still true of the earlier ones. */
function noteOmissions(job: PinnedJob, { leftOut, forced, staged }: PassResult): void {
  if (leftOut) job.change.leftOut = leftOut;
  if (forced) job.change.forced = forced;
  if (staged) job.change.staged = staged;
}

/** Another pass would most likely do the same again, so none is paid for unasked. */
function askAboutLeftOut(job: PinnedJob): Verdict {
  job.assignment.setback = `The agent's work did not arrive as it left it:\n${bullets(job.change.leftOut)}`;
  const resume =
    "Resume to tell the agent this and have it go on; the list then no longer holds the merge. A note can say what to do, such as to list large output in .gitignore.";
  if (job.head === job.base)
    return stuck("left_out", `${job.assignment.setback}\nNothing else changed. ${resume}`);
  return stuck(
    "left_out",
    `${job.assignment.setback}\nWhat arrived is committed. ${resume}\nOr continue with the change as it is.`,
    { key: "continue", label: "Continue with the change as it is" },
  );
}

function conflictEnded(job: PinnedJob, result: PassResult, { base, seenTip, unmarked }: Conflict): Verdict {
  if (result.end === "finished" && result.head) {
    noteOmissions(job, result);
    job.head = result.head;
    job.base = base;
    job.pull.seenTip = seenTip;
    job.change.unmarkedConflicts = [...new Set([...job.change.unmarkedConflicts, ...unmarked])];
    job.attempts.conflict = 0;
    return resumeAfterConflict(job);
  }
  if (!ranItsCourse(result)) return interruption(job, result);
  job.resync = "base";
}

/** Every pass that writes: the first implementation, repairs, adjustments and conflicts. */
export const implement: Stage = {
  decide(job) {
    const { task } = job.assignment;
    const reversal = revertDue(job);
    if (reversal) return { do: { kind: "revert", name: "revert", reversal } };
    if (task.role === "conflict") return pass(job, task, task.conflict.marked, task.conflict.parents);
    if (task.role === "repair" && task.reason === "secrets") {
      // A later commit would leave the secret in the history, so all that is not pushed becomes one commit.
      const pushed = job.pull.seenTip ?? job.base;
      return pass(job, task, job.head, [...new Set([pushed, job.base])]);
    }
    return pass(job, task);
  },
  results: {
    revert(job, result) {
      if (job.origin.kind === "revert") job.origin.tried = true;
      if (result.end === "conflict") {
        job.assignment.notes.push(result.reason);
        return;
      }
      job.head = result.head;
      job.change.unpushed = result.head;
      return { go: "on" };
    },
    pass(job, result, { task }) {
      if (task.role === "conflict") return conflictEnded(job, result, task.conflict);
      job.head = result.head ?? job.head;
      job.change.unpushed = result.head ?? job.change.unpushed;
      noteOmissions(job, result);
      if (!ranItsCourse(result)) return interruption(job, result);
      if (result.incomplete) return askAboutLeftOut(job);
      if (result.end === "unfinished") {
        return recover(job, "unfinished", `The agent stopped before it had finished: ${result.reason}`);
      }
      if (job.head === job.base) return recover(job, "no_change", "The agent finished and changed nothing.");
      if (task.role === "adjust" && !result.head)
        job.notice = "The agent changed nothing for the adjustment.";
      return { go: "on" };
    },
  },
  answers: {
    // The next pass is told what was left out, and the person has read it.
    resume(job, _, cause) {
      if (cause === "left_out") job.change.leftOut = [];
      return undefined;
    },
    continue: (_job, _answer, cause) => (cause === "left_out" ? { go: "on" } : undefined),
  },
};
