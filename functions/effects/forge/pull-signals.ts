import type { Checks } from "../../../core/contracts/jobs/evidence.ts";
import { explain, Refusal } from "../../../core/contracts/refusal.ts";
import { checksQuery } from "../../../core/policy/merging/ci-watch.ts";
import type { EffectContext } from "../handler.ts";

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
