import { and, desc, eq, or, type SQL, sql } from "drizzle-orm";
import type { Column } from "../core/contracts/card.ts";
import { storable } from "../core/formats/text.ts";
import { boardOrder } from "./board.ts";
import type { Card } from "./cards.ts";
import type { Db } from "./connect.ts";
import { cards } from "./schema.ts";
import { hasWord, wordsOf } from "./words.ts";

/** Every word is in the title, or is the card's number. */
function matches(search: string): SQL | undefined {
  return and(
    ...wordsOf(search).map((word) =>
      or(
        hasWord(cards.title, word),
        /^#?\d{1,9}$/.test(word) ? eq(cards.id, Number(word.replace("#", ""))) : undefined,
      ),
    ),
  );
}

export interface ColumnTop {
  column: Column;
  total: number;
  ids: number[];
}

/** For each column with cards that match: how many they are, and the first `limit` of them. */
export function columnTops(db: Db, project: string, search: string, limit: number): Promise<ColumnTop[]> {
  return db
    .select({
      column: cards.column,
      total: sql<number>`count(*)::int`,
      ids: sql<number[]>`(array_agg(${cards.id} order by ${sql.join(boardOrder, sql`, `)}))[1:${limit}::int]`,
    })
    .from(cards)
    .where(and(eq(cards.project, project), matches(search)))
    .groupBy(cards.column);
}

/** Across projects, those that changed last first. */
export function searchCards(
  db: Db,
  search: string,
  limit: number,
): Promise<Pick<Card, "project" | "id" | "title" | "column">[]> {
  const { project, id, title, column } = cards;
  return db
    .select({ project, id, title, column })
    .from(cards)
    .where(matches(search))
    .orderBy(desc(sql`${id}::text = ${storable(search).replace("#", "")}`), desc(cards.updatedAt))
    .limit(limit);
}
