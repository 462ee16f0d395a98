import { and, eq, max, min, sql } from "drizzle-orm";
import type { Column, Ticket } from "../core/contracts/card.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { parseTicket } from "../core/formats/ticket.ts";
import { checkMove } from "../core/lifecycle/card-table.ts";
import type { NewCard } from "../core/ports/tracker.ts";
import { announce } from "./changes.ts";
import type { Db } from "./connect.ts";
import { cards, projects } from "./schema.ts";
import { asStored } from "./storable.ts";

export type Card = typeof cards.$inferSelect;

export const cardIs = (project: string, id: number) => and(eq(cards.project, project), eq(cards.id, id));

export const noSuchCard = (project: string, id: number): Refusal =>
  new Refusal(
    "not_found",
    `${project} has no card ${id}.`,
    `See its cards with: beeverforge card list ${project}`,
  );

export async function readCard(db: Db, project: string, id: number, lock = false): Promise<Card> {
  const query = db.select().from(cards).where(cardIs(project, id));
  const [card] = await (lock ? query.for("update") : query);
  if (!card) throw noSuchCard(project, id);
  return card;
}

async function placeIn(db: Db, project: string, column: Column, top: boolean): Promise<number> {
  const [edge] = await db
    .select({ position: top ? min(cards.position) : max(cards.position) })
    .from(cards)
    .where(and(eq(cards.project, project), eq(cards.column, column)));
  return (edge?.position ?? 0) + (top ? -1 : 1);
}

const columnsOf = ({ title, body }: Ticket) => ({
  ...asStored({ title, body }),
  // Postgres integers end here, and so no card has a higher number.
  dependsOn: parseTicket(body, title).dependsOn.map((id) => Math.min(id, 2 ** 31 - 1)),
});

export function insertCard(db: Db, project: string, card: NewCard): Promise<number> {
  const { column, split } = card;
  const ticket = columnsOf(card);
  return db.transaction(async (tx) => {
    const [earlier] = split
      ? await tx.select({ id: cards.id }).from(cards).where(eq(cards.origin, split.key))
      : [];
    if (earlier) return earlier.id;
    const [counter] = await tx
      .update(projects)
      .set({ lastCard: sql`${projects.lastCard} + 1` })
      .where(eq(projects.name, project))
      .returning({ id: projects.lastCard });
    if (!counter) throw new Error(`There is no project ${project}.`);
    const { id } = counter;
    // A split's children take their parent's place at the top.
    const position = await placeIn(tx, project, column, split !== undefined);
    await tx
      .insert(cards)
      .values({ project, id, ...ticket, column, position, parent: split?.parent, origin: split?.key });
    await announce(tx, { topic: "card", project, card: id });
    return id;
  });
}

export async function rewriteCard(db: Db, project: string, id: number, ticket: Ticket): Promise<void> {
  await db
    .update(cards)
    .set({ ...columnsOf(ticket), updatedAt: sql`now()` })
    .where(cardIs(project, id));
  await announce(db, { topic: "card", project, card: id });
}

/** A person's move. In To do the card is ready for a new job, so it no longer shows an earlier one. */
export function moveCard(db: Db, project: string, id: number, column: Column, top: boolean): Promise<void> {
  return db.transaction(async (tx) => {
    const card = await readCard(tx, project, id, true);
    checkMove("person", card.column, column);
    const position = await placeIn(tx, project, column, top);
    await tx
      .update(cards)
      .set({ column, position, jobId: column === "todo" ? null : card.jobId, updatedAt: sql`now()` })
      .where(cardIs(project, id));
    await announce(tx, { topic: "card", project, card: id });
  });
}
