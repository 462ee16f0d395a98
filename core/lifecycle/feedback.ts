import type { Feedback } from "../contracts/jobs/evidence.ts";
import type { PinnedJob } from "../contracts/jobs/job.ts";
import { assign } from "./passes.ts";
import { stuck, type Verdict } from "./stage.ts";

/** Between a person's answers. A program with an ordinary account may comment on every push. */
const ROUNDS = 5;

function quoted({ author, place, text, requestsChanges }: Feedback): string {
  const heading = `${author} ${requestsChanges ? "requests changes" : "comments"}${place ? ` on ${place}` : ""}`;
  return text === "" ? `${heading}.` : `${heading}:\n${text}`;
}

/** Gives what people wrote on the pull request to an `adjust` pass, once. */
export function heed(job: PinnedJob, feedback: Feedback[]): Verdict {
  job.pull.heard.push(...feedback.map(({ id }) => id));
  job.pull.unreplied += feedback.length;
  job.pull.adjustedBy = feedback.at(-1)?.author ?? null;
  // An objection outranks an earlier yes, also where the agent then changes nothing.
  if (feedback.some(({ requestsChanges }) => requestsChanges)) job.pull.approval = null;
  job.attempts.repair = 0;
  job.attempts.ciRepair = 0;
  job.stage = assign(job, { role: "adjust", instruction: feedback.map(quoted).join("\n\n") }).go;
  job.attempts.feedback++;
  if (job.attempts.feedback <= ROUNDS) return;
  return stuck(
    "feedback",
    `Comments have started ${ROUNDS} passes, and ${job.pull.adjustedBy} has written again. Resume to go on with that.\nIf it is a program, first run: beeverforge project set ${job.project} --ignore-comments-from ${job.pull.adjustedBy}`,
  );
}
