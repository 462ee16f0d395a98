import { TRIGGER_LABEL } from "../../core/contracts/card.ts";
import { causeLabel } from "../../core/contracts/jobs/causes.ts";
import type { Job } from "../../core/contracts/jobs/job.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { cardUrl } from "../../core/formats/links.ts";
import { disarmed } from "../../core/formats/text.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import type { ForgeSite } from "../../core/ports/forge.ts";
import { knownSecrets, type ProjectServices } from "../services.ts";

const PROMISE =
  "BeeverForge looks after this pull request: its conflicts, its red CI and its review comments. It only adds commits, and a person merges.";

/** A wait's own message may hold logs and findings, so only its cause is named here. */
async function standingOf(services: ProjectServices, job: Job): Promise<string> {
  const { merged, ending, activity } = job;
  if (merged) return "BeeverForge looked after this pull request until it was merged.";
  if (ending) {
    const why = disarmed(redact(ending.message, await knownSecrets(services)));
    return `BeeverForge no longer looks after this pull request. ${why}\n\nThe label \`${TRIGGER_LABEL}\` hands it over again.`;
  }
  if (activity.wait)
    return `${PROMISE}\n\nIt needs a person, on its card: ${causeLabel(activity.wait.cause)}.`;
  if (activity.sleep?.cause === "ci") return `${PROMISE}\n\nIt waits for CI.`;
  const rests = activity.sleep?.cause === "pull_request";
  return `${PROMISE}\n\n${rests ? "There is nothing to mend now." : "It is at work."}`;
}

/** Keeps one comment on a person's pull request, which says how its job stands. Text that has not changed costs no request. */
export async function showStanding(
  services: ProjectServices,
  site: ForgeSite,
  job: Job,
  number: number,
): Promise<void> {
  const link = `[Open the card](${cardUrl(services.publicUrl, job.project, job.card)})`;
  try {
    await site.comment(number, "standing", `${await standingOf(services, job)}\n\n${link}`);
  } catch (error) {
    // A pull request that is locked or deleted takes no comment, and its card still has to follow it.
    if (!(error instanceof Refusal) || error.code === "unavailable" || error.hints.retryAt) throw error;
  }
}
