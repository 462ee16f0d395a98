import { and, desc, eq, inArray, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import type { Column } from "../../core/contracts/card.ts";
import { isReference } from "../../core/formats/tickets/dependencies.ts";
import type { Db } from "../connect.ts";
import { issues } from "../providers/tables.ts";
import { hasWord, wordsOf } from "../words.ts";
import type { Card } from "./cards.ts";
import { doneAt } from "./rows.ts";
import { cards } from "./tables.ts";

/** `shop#7`, `shop # 7` and `shop / #7` are all `shop #7`. */
const termsOf = (search: string): string[] => wordsOf(search.replace(/(?:\/ ?)?# ?(?=\d)/g, " #"));

const numbersIn = (words: string[]): number[] =>
  words.filter((word) => /^#?\d{1,9}$/.test(word)).map((word) => Number(word.replace("#", "")));

const hasReference = (word: string): SQL =>
  sql`(${cards.project}, ${cards.id}) in (select project, card from ${issues} where upper(reference) = upper(${word}))`;

/** The word is in the title, or is the card's number or its issue's reference. */
const matches = (word: string): SQL | undefined =>
  or(
    hasWord(cards.title, word),
    ...numbersIn([word]).map((id) => eq(cards.id, id)),
    isReference(word) ? hasReference(word) : undefined,
  );

export type ColumnTop = {
  column: Column;
  total: number;
  first: number[];
  /** From the bottom up. */
  last: number[];
};

/** For each column with cards that match: how many they are, and that many of the first and of the last. */
export async function columnTops(
  db: Db,
  project: string,
  { search, archived, first, last }: { search: string; archived: boolean; first: number; last: number },
): Promise<ColumnTop[]> {
  const matching = and(...termsOf(search).map(matches));
  // A search goes through the titles once, and without one the index serves.
  const kept = matching ? sql`materialized` : sql`not materialized`;
  const wanted = (archived ? isNotNull : isNull)(cards.archivedAt);
  const ids = (order: SQL, limit: number): SQL =>
    sql`array(select id from found where "column" = counted.column order by ${order} limit ${limit})`;
  // With its own limit, a column is never sorted whole.
  return db.execute<ColumnTop>(sql`
    with found as ${kept} (
      select id, "column", position, ${doneAt} as done_at from ${cards}
      where ${and(eq(cards.project, project), wanted, matching)})
    select counted.*,
      ${ids(sql`done_at desc, position, id`, first)} as first,
      ${ids(sql`done_at, position desc, id desc`, last)} as last
    from (select "column", count(*)::int as total from found group by 1) counted`);
}

/** Across projects. A word may also begin the project's name. What is named exactly comes first, then what changed last. */
export function searchCards(
  db: Db,
  search: string,
  limit: number,
): Promise<(Pick<Card, "project" | "id" | "title" | "column"> & { archived: boolean })[]> {
  const { project, id, title, column } = cards;
  const words = termsOf(search);
  const archived = sql<boolean>`${cards.archivedAt} is not null`;
  const numbers = numbersIn(words);
  const names = words.map((word) => word.toLowerCase());
  const exactly = [
    numbers.length > 0 && inArray(id, numbers),
    words.length > 0 && inArray(project, names),
    and(...words.map(matches)),
  ];
  return db
    .select({ project, id, title, column, archived })
    .from(cards)
    .where(and(...names.map((word) => or(matches(word), sql`starts_with(${project}, ${word})`))))
    .orderBy(
      ...exactly.flatMap((test) => (test ? desc(sql`(${test})`) : [])),
      archived,
      desc(cards.updatedAt),
    )
    .limit(limit);
}
