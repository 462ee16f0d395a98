import type { Exchange, Proposal } from "../../core/contracts/exchange.ts";
import { cardUrl } from "../../core/formats/links.ts";
import { clipped } from "../../core/formats/text.ts";
import type { Db } from "../../db/connect.ts";
import { findExchange } from "../../db/exchanges/exchanges.ts";
import { dropReports, fileReport } from "../../db/notices/reports.ts";
import { expiryOf } from "./proposals.ts";

const TITLE_UNITS = 80;

/** The model only words the rule. The ticket around it is the factory's. */
export function lessonProposal(rule: string, { id, project, card, person }: Exchange): Proposal {
  const title = `Add to AGENTS.md: ${clipped(rule, TITLE_UNITS)}`;
  const body = `Add this rule to AGENTS.md, beside related ones and in the file's own style. Create the file if there is none.

> ${rule}

It comes from what ${person} wrote on card ${card}.

## Acceptance criteria

- AGENTS.md states the rule once, and nothing in it contradicts the rule.
- No code is changed.
`;
  return {
    action: "card.create",
    input: { project, title, body, key: id },
    label: "Create a card in Backlog that adds this rule to AGENTS.md",
    detail: rule,
    anchor: null,
  };
}

/** Nobody asked for it, so an open proposal is reported, and taken down later. Gives the time to look again. */
export async function reportLesson(db: Db, publicUrl: string, id: string): Promise<number | undefined> {
  const exchange = await findExchange(db, id);
  const proposal = exchange?.reply?.proposal;
  if (exchange?.purpose !== "lesson" || !proposal) return;
  const { project, card, person, confirmedBy } = exchange;
  const key = `lesson ${id}`;
  if (confirmedBy || Date.now() >= expiryOf(exchange)) {
    await dropReports(db, project, [key]);
    return;
  }
  await fileReport(db, publicUrl, {
    project,
    key,
    title: "The tech-lead proposes a rule for AGENTS.md",
    message: `${proposal.detail}\n\nIt comes from what ${person} wrote on card ${card}. Make a card for it with: beeverforge confirm ${id}`,
    path: `${cardUrl("", project, card ?? 0)}&tab=lead`,
  });
  return expiryOf(exchange);
}
