import type { ThreadEntry, Via } from "../../core/contracts/thread.ts";
import { disarmed } from "../../core/formats/text.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { agentsWords, quoted } from "./forge-text.ts";

const EXCERPT_UNITS = 300;

/** An agent's reply as a comment. */
export interface Reply {
  key: string;
  text: string;
  to: ThreadEntry;
}

/** Says which comment is meant, also where it cannot be answered in a thread of its own. */
function naming({ author, text, details: { url } }: ThreadEntry): string {
  const name = `the comment of \`${disarmed(author ?? "").replaceAll("`", "'")}\``;
  return url ? `[${name}](${url})` : `${name}:\n\n${disarmed(quoted(text, EXCERPT_UNITS))}`;
}

/** What the agent replies in these reports to the comments that came `via` one place. A reply to anything else stays on the card. */
export function repliesIn(
  reports: ThreadEntry[],
  thread: ThreadEntry[],
  via: Via,
  secrets: string[],
): Reply[] {
  return reports.flatMap(({ id, jobId, details: { replies = [] } }) =>
    thread.flatMap((to) => {
      const words = replies.flatMap((reply) => (reply.id === String(to.id) && reply.text) || []);
      if (to.via !== via || to.origin === null || words.length === 0) return [];
      const said = agentsWords(redact(words.join("\n\n"), secrets));
      const text = `**The agent replies**, in its own words, to ${naming(to)}\n\n${said}`;
      return { key: `reply ${jobId} ${id} ${to.id}`, text, to };
    }),
  );
}
