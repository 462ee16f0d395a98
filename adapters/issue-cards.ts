import type { Ticket } from "../core/contracts/card.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { disarmed } from "../core/formats/text.ts";
import { parseTicket } from "../core/formats/tickets/ticket.ts";
import type { Issue, NewCard, Tracker } from "../core/ports/tracker.ts";
import { cardFrom, lockNumber, noSuchCard, originOf, placeCard, rewriteCard } from "../db/board/cards.ts";
import { readIssue, saveIssue, ticketHash, vouch } from "../db/providers/issues.ts";
import type { Connection } from "./github-style/connection.ts";
import { issueShape, type ListedIssue, marked } from "./github-style/issue-shape.ts";
import { type IssueDialect, issueBoard } from "./github-style/tracker.ts";
import type { ProjectContext } from "./registry.ts";

const TITLE_UNITS = 255;

function refuseOver(most: number, ticket: Ticket, part: keyof Ticket, remedy: string): void {
  if (ticket[part].length <= most) return;
  const message = `An issue's ${part} has at most ${most.toLocaleString("en")} characters.`;
  throw new Refusal("too_large", message, remedy).at(part);
}

/** A card as its issue says it. What an agent wrote notifies and links nothing. */
function asIssue(card: NewCard): Ticket {
  const origin = originOf(card);
  const { title, body } =
    (card.mentions ?? !origin)
      ? card
      : { title: disarmed(card.title).slice(0, TITLE_UNITS), body: disarmed(card.body) };
  return { title, body: origin ? marked(body, origin) : body };
}

/** A repository's issues as the tickets. An issue's number is its card's. */
export function issueTracker(
  context: ProjectContext,
  connection: Connection,
  dialect: IssueDialect,
): Tracker {
  const { db, project } = context;
  const { rest } = connection;
  const board = issueBoard(context, connection, dialect);

  function checkSize(ticket: Ticket): void {
    parseTicket(ticket.body);
    refuseOver(TITLE_UNITS, ticket, "title", "Put the rest in the body.");
    refuseOver(dialect.bodyUnits, ticket, "body", "Put logs and data in the repository.");
  }

  async function read(id: number): Promise<Issue> {
    const issue = await board.issue(id);
    if (!issue) throw noSuchCard(project.name, id);
    return issue;
  }

  const newest = (): Promise<ListedIssue[]> =>
    rest.get("/issues", issueShape.array(), { ...dialect.listing, state: "all", ...rest.api.fullPage });

  async function open(card: NewCard): Promise<Issue> {
    const origin = originOf(card);
    const ticket = asIssue(card);
    checkSize(ticket);
    const before = await newest();
    const highest = Math.max(0, ...before.map(({ id }) => id));
    async function findOurs(issues: ListedIssue[]): Promise<Issue | undefined> {
      for (const issue of issues) {
        if (issue.isPull || (origin ? issue.origin !== origin : issue.id <= highest)) continue;
        if (issue.body.trim() === card.body.trim() && card.title.startsWith(issue.title)) return issue;
        // A retry may come with other text. But anybody can copy a mark, so it counts alone only from the team.
        if (origin && (await board.mayWrite(issue.author))) return issue;
      }
    }
    try {
      return (await findOurs(before)) ?? (await rest.send("POST", "/issues", ticket, issueShape));
    } catch (error) {
      const made =
        error instanceof Refusal && error.code === "unavailable" && (await findOurs(await newest()));
      if (made) return made;
      throw error;
    }
  }

  return {
    board,
    checkSize: (card) => checkSize(asIssue(card)),

    async create(card) {
      const earlier = await cardFrom(db, project.name, originOf(card));
      if (earlier !== null) return earlier;
      const issue = await open(card);
      // The worker puts the label on, as for any card that is moved to To do.
      await db.transaction(async (tx) => {
        await lockNumber(tx, project.name, issue.id);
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

    async rewrite(id, ticket, from) {
      checkSize(ticket);
      const edited = (part: keyof Ticket) => (ticket[part] === from?.[part] ? undefined : ticket[part]);
      const [before, row] = [await read(id), await readIssue(db, project.name, id)];
      const issue = await rest.send(
        "PATCH",
        `/issues/${id}`,
        { title: edited("title"), body: edited("body") },
        issueShape,
      );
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
