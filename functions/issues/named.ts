import { columnLabels, type Ticket } from "../../core/contracts/card.ts";
import { cardUrl } from "../../core/formats/links.ts";
import { issueLinkOf } from "../../core/formats/tickets/issue-links.ts";
import { mentionsIn } from "../../core/formats/tickets/mentions.ts";
import type { Issue, IssueBoard } from "../../core/ports/tracker.ts";
import { type Card, findCard } from "../../db/board/cards.ts";
import { findIssue, type IssueRow, readIssue, ticketHash } from "../../db/providers/issues.ts";
import type { EffectContext } from "../effects/handler.ts";

/** Names that are looked up. Some are of nothing, as a colour like #123 or a pull request is. */
const MOST_TRIED = 30;

/** A card or an issue of the job's own project. */
export interface Named {
  name: string;
  state: string;
  /** Its title and text, or why no agent gets them. */
  ticket: Ticket | "doubted" | "unread";
  /** Its author, if that is nobody of the team. */
  stranger?: string;
  /** An agent wrote it, for a split. */
  isAgents: boolean;
}

/** As far as the factory knows it. An issue that was closed before the project was added has no card. */
interface Stored {
  reference: string | null;
  card: Card | null;
  row: IssueRow | null;
}

async function storedAs(
  { db, job }: EffectContext,
  name: number | string,
  own: IssueRow | null,
): Promise<Stored | null> {
  const isCard = typeof name === "number";
  const row = await (isCard ? readIssue(db, job.project, name) : findIssue(db, job.project, name));
  const id = row?.card ?? (isCard ? name : null);
  const card = id === null ? null : await findCard(db, job.project, id);
  if (card) return { reference: row?.reference ?? null, card, row };
  // `UTF-8` is no issue, and `OPS-3` is not one of the project whose issues are `ENG-…`.
  const keyOf = (reference: string): string => reference.replace(/\d+$/, "").toUpperCase();
  return own && keyOf(own.reference) === keyOf(String(name)) ? { reference: String(name), card, row } : null;
}

/** The text as it was when the label was set at `since`, or as somebody of the team has stood behind it. */
function textBefore(since: number, issue: Issue, { card, row }: Stored): Ticket | "doubted" {
  // A tracker counts in seconds, so the label's own second is too late.
  if (issue.updatedAt < since) return issue;
  const isSound = card && row && ticketHash(card) === row.textHash && row.changedAt.getTime() < since;
  return isSound || (card && ticketHash(card) === row?.vouchedHash) ? card : "doubted";
}

async function readNamed(
  board: IssueBoard | undefined,
  stored: Stored,
  since: number,
): Promise<Named | null> {
  const { reference, card } = stored;
  const name = reference && /\D/.test(reference) ? reference : `#${reference ?? card?.id}`;
  const column = card && (card.archivedAt ? "Archived" : columnLabels[card.column]);
  const state = (...more: string[]): string =>
    [column, card?.merged && "merged", ...more].filter(Boolean).join(", ");
  const known = { name, isAgents: Boolean(card?.parent) };
  if (!board || !reference) return card && { ...known, state: state(), ticket: card };
  try {
    const issue = await board.issue(reference);
    if (!issue) return null;
    const found = { ...known, state: state(issue.state) };
    const isTeams = await board.mayWrite(issue.author);
    if (isTeams && !(await board.strangersEdit(issue, since))) return { ...found, ticket: issue };
    return {
      ...found,
      ticket: textBefore(since, issue, stored),
      ...(!isTeams && { stranger: issue.author }),
    };
  } catch {
    // It is only background, and the prompt says that it is missing.
    return { ...known, state: state() || "unknown", ticket: "unread" };
  }
}

/** The cards and issues that these texts name, in order, without the job's own card and those in `except`. */
export async function namedIn(context: EffectContext, texts: string[], except: number[]): Promise<Named[]> {
  const { db, job, tracker, places, publicUrl } = context;
  const own = await readIssue(db, job.project, job.card);
  const naming = {
    slug: places.tracker?.slug ?? null,
    issueLink: own && issueLinkOf(own),
    cardLink: cardUrl(publicUrl, job.project, 0).slice(0, -1),
  };
  const found = new Map<number | string | null, Stored>();
  for (const name of new Set(texts.flatMap((text) => mentionsIn(text, naming)).slice(0, 1000))) {
    const stored = await storedAs(context, name, own);
    if (stored && ![job.card, ...except].includes(stored.card?.id ?? 0))
      found.set(stored.reference ?? stored.card?.id ?? null, stored);
    if (found.size === MOST_TRIED) break;
  }
  const since = own?.vouchedAt?.getTime() ?? 0;
  const all = await Promise.all([...found.values()].map((it) => readNamed(tracker.board, it, since)));
  return all.filter((named) => named !== null);
}
