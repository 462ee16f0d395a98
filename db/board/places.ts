import { and, desc, eq, max, min, sql } from "drizzle-orm";
import { type Column, columnLabels } from "../../core/contracts/card.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Db } from "../connect.ts";
import { lockUntilCommit } from "../locks.ts";
import { cards } from "./tables.ts";

/** Far above what a double can still tell apart. */
const NARROWEST_GAP = 1e-6;

const inColumn = (project: string, column: Column) =>
  and(eq(cards.project, project), eq(cards.column, column));

/** Until the transaction ends, nobody else moves cards or picks one up. So several cards can be locked in any order. */
export async function lockOrder(tx: Db): Promise<void> {
  await lockUntilCommit(tx, "schedule");
}

/** The position above or below all others. */
export async function placeIn(db: Db, project: string, column: Column, top: boolean): Promise<number> {
  const [edge] = await db
    .select({ position: top ? min(cards.position) : max(cards.position) })
    .from(cards)
    .where(inColumn(project, column));
  return (edge?.position ?? 0) + (top ? -1 : 1);
}

/** The position just above the card `id`. Other cards move only once halving has used the gap up. */
export async function placeBefore(tx: Db, project: string, column: Column, id: number): Promise<number> {
  const here = inColumn(project, column);
  const [lower] = await tx
    .select({ position: cards.position })
    .from(cards)
    .where(and(here, eq(cards.id, id)));
  if (!lower) {
    throw new Refusal(
      "conflict",
      `Card ${id} is not in ${columnLabels[column]}, so nothing can go before it there.`,
      "It may have moved meanwhile. Choose another place.",
    );
  }
  const isAbove = sql`(${cards.position}, ${cards.id}) < (${lower.position}::float8, ${id}::int)`;
  const [upper] = await tx
    .select({ position: cards.position })
    .from(cards)
    .where(and(here, isAbove))
    .orderBy(desc(cards.position))
    .limit(1);
  if (!upper) return lower.position - 1;
  if (lower.position - upper.position > NARROWEST_GAP) return (lower.position + upper.position) / 2;
  await tx
    .update(cards)
    .set({ position: sql`${cards.position} + 2` })
    .where(and(here, sql`not ${isAbove}`));
  return lower.position + 1;
}
