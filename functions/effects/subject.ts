import { redact } from "../../core/policy/secrets/secrets.ts";
import { pinnedTicket } from "../../db/jobs/jobs.ts";
import { subjectOf } from "../forge-text.ts";
import { knownSecrets } from "../services.ts";
import type { EffectContext } from "./handler.ts";

/** The card's title, fit for a commit or a pull request. */
export async function subjectFor(context: EffectContext): Promise<string> {
  const { title } = await pinnedTicket(context.db, context.job.id);
  return subjectOf(redact(title, await knownSecrets(context)));
}
