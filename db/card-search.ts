import { and, desc, eq, or, type SQL, sql } from "drizzle-orm";
import type { Column } from "../core/contracts/card.ts";
import { storable } from "../core/formats/text.ts";
import { doneAt } from "./board.ts";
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

export type ColumnTop = {
  column: Column;
  total: number;
  ids: number[];
};

/** For each column with cards that match: how many they are, and the first `limit` of them. */
export async function columnTops(
  db: Db,
  project: string,
  search: string,
  limit: number,
): Promise<ColumnTop[]> {
  const matching = matches(search);
  // A search goes through the titles once, and without one the index serves.
  const kept = matching ? sql`materialized` : sql`not materialized`;
  // With its own limit, a column is never sorted whole.
  return db.execute<ColumnTop>(sql`
    with found as ${kept} (
      select id, "column", position, ${doneAt} as done_at from ${cards}
      where ${and(eq(cards.project, project), matching)})
    select counted.*, array(
      select id from found where "column" = counted.column order by done_at desc, position, id limit ${limit}) as ids
    from (select "column", count(*)::int as total from found group by 1) counted`);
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
