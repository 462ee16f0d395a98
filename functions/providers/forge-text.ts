import { otherName } from "../../core/contracts/card.ts";
import { limits } from "../../core/contracts/limits.ts";
import { disarmed, fenced, inert } from "../../core/formats/text.ts";
import type { IssueRow } from "../../db/providers/issues.ts";

// On a forge, "@name" notifies, "#12" links and "Fixes #3" closes. Text of tickets and agents must do none of it.

const PART_UNITS = 15_000;
const CUT = `\n\n[The comment was cut here. A message has at most ${limits.messageUnits.toLocaleString("en")} characters.]`;

/** A comment's text as a thread can hold it. */
export const asMessage = (text: string): string =>
  text.length > limits.messageUnits ? text.slice(0, limits.messageUnits - CUT.length) + CUT : text;

/** A code block of bounded length. */
export function quoted(raw: string, units = PART_UNITS): string {
  const text = inert(raw);
  return fenced(text.length > units ? `${text.slice(0, units)}\n[… the rest is on the card]` : text);
}

/** What an agent has said, as a comment may show it. Redact it first. */
export const agentsWords = (text: string): string => disarmed(quoted(text));

/** A forge shows a bare address of its own issues as a short link. Any other issue is named by its reference. */
export function ticketLink({ card, reference, url }: IssueRow): string {
  const name = otherName({ id: card, reference });
  return `Ticket: ${name ? `[${name}](${url})` : url}`;
}
