import type { Checks, Feedback } from "../../../core/contracts/jobs/evidence.ts";
import { explain, Refusal } from "../../../core/contracts/refusal.ts";
import { checksQuery } from "../../../core/policy/merging/ci-watch.ts";
import { redact } from "../../../core/policy/secrets/secrets.ts";
import { knownSecrets } from "../../services.ts";
import type { EffectContext } from "../handler.ts";

/** More than this goes to a further pass. */
const FEEDBACK_UNITS = 300_000;

/** An outage is thrown, to be tried again. Anything else makes the checks unreadable, which is never green. */
export function readChecks(
  { ci, job }: Pick<EffectContext, "ci" | "job">,
  commit: string,
  pushed: boolean,
): Promise<Checks> {
  return ci.checks(commit, checksQuery(job, pushed)).catch((error) => {
    if (error instanceof Refusal && error.code === "unavailable") throw error;
    return { state: "unreadable", message: `the forge's checks could not be read: ${explain(error)}` };
  });
}

/** The feedback that has not gone to the agent yet, as much as one pass takes. */
export async function unheard(context: EffectContext, all: Feedback[]): Promise<Feedback[]> {
  const heard = new Set(context.job.pull.heard);
  const secrets = await knownSecrets(context);
  const taken: Feedback[] = [];
  let room = FEEDBACK_UNITS;
  for (const feedback of all) {
    if (heard.has(feedback.id) || room <= 0) continue;
    taken.push({ ...feedback, text: redact(feedback.text, secrets).slice(0, FEEDBACK_UNITS) });
    room -= feedback.text.length;
  }
  return taken;
}
