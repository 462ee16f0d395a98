import type { Job } from "../core/contracts/jobs/job.ts";
import { limits } from "../core/contracts/limits.ts";
import { redact } from "../core/policy/secrets/secrets.ts";
import type { Discussion, ForgeSite } from "../core/ports/forge.ts";
import { addMessages, type Message } from "../db/thread/messages.ts";
import { knownSecrets, type ProjectServices } from "./services.ts";

/** Reads what people have said on a job's pull request, and adds what is new to its card's thread. */
export async function takeInDiscussion(
  services: ProjectServices,
  forge: ForgeSite,
  { project, card }: Job,
  number: number,
): Promise<Discussion> {
  const said = await forge.discussion(number);
  if (said.feedback.length === 0) return said;
  const secrets = await knownSecrets(services);
  const messages = said.feedback.map(
    ({ id, author, text, place, requestsChanges }): Message => ({
      author,
      via: "pull",
      origin: `pull ${number} ${id}`,
      text: redact(text, secrets).slice(0, limits.messageUnits),
      details: { ...(place && { place }), requestsChanges },
    }),
  );
  await addMessages(services.db, project, card, messages);
  return said;
}
