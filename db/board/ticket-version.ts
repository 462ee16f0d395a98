import { createHash } from "node:crypto";
import type { Ticket } from "../../core/contracts/card.ts";

const parts = ["title", "body"] as const;

const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 12);

/**
 * Made of the text itself, so that an edit on a forge changes it just as one in the panel does. The title and the body
 * each have their half, so that an edit of one does not conflict with an edit of the other.
 */
export const ticketVersion = (ticket: Ticket): string => parts.map((part) => digest(ticket[part])).join("-");

/** The parts in which `edit`, made from `version`, would overwrite what somebody has written since. */
export function overwritten(now: Ticket, edit: Partial<Ticket>, version: string): (keyof Ticket)[] {
  const seen = version.split("-");
  return parts.filter(
    (part, index) => (edit[part] ?? now[part]) !== now[part] && digest(now[part]) !== seen[index],
  );
}
