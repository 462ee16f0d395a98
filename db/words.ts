import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { storable } from "../core/formats/text.ts";

export const wordsOf = (search: string): string[] => storable(search).split(/\s+/).filter(Boolean);

/** In any case. `%` and `_` stand for themselves. */
export const hasWord = (text: SQLWrapper, word: string): SQL =>
  sql`${text} ilike ${`%${word.replace(/[\\%_]/g, "\\$&")}%`}`;
