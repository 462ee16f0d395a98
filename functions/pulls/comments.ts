import type { Job } from "../../core/contracts/jobs/job.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import type { Discussion, Feedback, ForgeSite } from "../../core/ports/forge.ts";
import { addMessages, type Message } from "../../db/thread/messages.ts";
import { asMessage } from "../providers/forge-text.ts";
import { knownSecrets, type ProjectServices } from "../services.ts";

/** A hunk ends at the line that is meant, and in a new file it starts at the top. */
const HUNK_UNITS = 4000;

const endOf = (hunk: string): string => (hunk.length > HUNK_UNITS ? `…${hunk.slice(-HUNK_UNITS)}` : hunk);

export async function messagesOf(
  services: ProjectServices,
  number: number,
  feedback: Feedback[],
): Promise<Message[]> {
  const secrets = await knownSecrets(services);
  return feedback.map(
    ({ id, author, text, place, hunk, url, requestsChanges }): Message => ({
      author,
      via: "pull",
      origin: `pull ${number} ${id}`,
      text: asMessage(redact(text, secrets)),
      details: {
        ...(place && { place }),
        ...(hunk && { hunk: endOf(redact(hunk, secrets)) }),
        ...(url && { url }),
        requestsChanges,
      },
    }),
  );
}

/** Reads what people have said on a job's pull request, and adds what is new to its card's thread. */
export async function takeInDiscussion(
  services: ProjectServices,
  forge: ForgeSite,
  { project, card }: Job,
  number: number,
): Promise<Discussion> {
  const said = await forge.discussion(number);
  if (said.feedback.length === 0) return said;
  await addMessages(services.db, project, card, await messagesOf(services, number, said.feedback));
  return said;
}
