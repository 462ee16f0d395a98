import type { Ticket } from "../../core/contracts/card.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { disarmed } from "../../core/formats/text.ts";
import { parseTicket } from "../../core/formats/ticket.ts";
import type { Issue, NewCard, Tracker } from "../../core/ports/tracker.ts";
import { cardFrom, noSuchCard, originOf, placeCard, rewriteCard } from "../../db/cards.ts";
import { readIssue, saveIssue, ticketHash, vouch } from "../../db/issues.ts";
import type { Connection } from "../hosts/connection.ts";
import type { ProjectContext } from "../registry.ts";
import { type IssueDialect, issueBoard } from "./issue-board.ts";
import { issueShape, type ListedIssue, marked } from "./issue-shape.ts";

const TITLE_UNITS = 255;

function checked(ticket: Ticket): Ticket {
  parseTicket(ticket.body);
  if (ticket.title.length <= TITLE_UNITS) return { title: ticket.title, body: ticket.body };
  throw new Refusal(
    "too_large",
    `An issue's title has at most ${TITLE_UNITS} characters.`,
    "Put the rest in the body.",
  );
}

/** An agent wrote it, so it notifies and links nothing. */
const fromFactory = ({ title, body }: Ticket, origin: string): Ticket => ({
  title: disarmed(title).slice(0, TITLE_UNITS),
  body: marked(disarmed(body), origin),
});

/** A repository's issues as the tickets. An issue's number is its card's. */
export function issueTracker(
  context: ProjectContext,
  connection: Connection,
  dialect: IssueDialect,
): Tracker {
  const { db, project } = context;
  const { rest } = connection;
  const board = issueBoard(context, connection, dialect);

  async function read(id: number): Promise<Issue> {
    const issue = await board.issue(id);
    if (!issue) throw noSuchCard(project.name, id);
    return issue;
  }

  const newest = (): Promise<ListedIssue[]> =>
    rest.get("/issues", issueShape.array(), { ...dialect.listing, state: "all", ...rest.host.fullPage });

  async function open(card: NewCard): Promise<Issue> {
    const origin = originOf(card);
    const ticket = origin ? fromFactory(card, origin) : checked(card);
    const before = await newest();
    const highest = Math.max(0, ...before.map(({ id }) => id));
    // Anybody can copy a mark, so the text has to be ours too.
    const isOurs = (issue: ListedIssue): boolean =>
      (origin ? issue.origin === origin : issue.id > highest) &&
      !issue.isPull &&
      issue.body.trim() === card.body.trim() &&
      card.title.startsWith(issue.title);
    try {
      return before.find(isOurs) ?? (await rest.send("POST", "/issues", ticket, issueShape));
    } catch (error) {
      const made = error instanceof Refusal && error.code === "unavailable" && (await newest()).find(isOurs);
      if (made) return made;
      throw error;
    }
  }

  return {
    board,

    async create(card) {
      const earlier = await cardFrom(db, project.name, originOf(card));
      if (earlier !== null) return earlier;
      const issue = await open(card);
      // The worker puts the label on, as for any card that is moved to To do.
      await db.transaction(async (tx) => {
        await placeCard(tx, project.name, issue.id, { ...card, title: issue.title, body: issue.body });
        await saveIssue(tx, project.name, issue, {});
        await vouch(tx, project.name, issue.id);
      });
      return issue.id;
    },

    async read(id) {
      const { title, body } = await read(id);
      return { title, body };
    },

    async rewrite(id, ticket) {
      const [before, row] = [await read(id), await readIssue(db, project.name, id)];
      const issue = await rest.send("PATCH", `/issues/${id}`, checked(ticket), issueShape);
      if (!row) return;
      await db.transaction(async (tx) => {
        await rewriteCard(tx, project.name, id, issue);
        // Changing one line does not stand behind what a stranger did to the rest.
        if (ticketHash(before) !== row.vouchedHash) return;
        await saveIssue(tx, project.name, issue, { open: row.open });
        await vouch(tx, project.name, id);
      });
    },
  };
}
