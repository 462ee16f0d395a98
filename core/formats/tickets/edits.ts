import type { Ticket } from "../../contracts/card.ts";
import { plainText } from "../text.ts";

const SHOWN_UNITS = 4000;

const linesOf = ({ title, body }: Ticket): string[] =>
  [`# ${title}`, ...plainText(body).split("\n")].filter((line) => line.trim() !== "");

function only(lines: string[], others: string[], mark: string): string[] {
  const shared = new Set(others);
  const text = lines.flatMap((line) => (shared.has(line) ? [] : `${mark} ${line}`)).join("\n");
  return text === "" ? [] : [text.length > SHOWN_UNITS ? `${text.slice(0, SHOWN_UNITS)}…` : text];
}

/** The lines that an edit took out of a ticket, and then those that it put in. */
export function editOf(before: Ticket, after: Ticket): string {
  const [old, now] = [linesOf(before), linesOf(after)];
  return [...only(old, now, "-"), ...only(now, old, "+")].join("\n");
}
