import { sql, type Table } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import type { Db } from "../connect.ts";
import { issues } from "../providers/tables.ts";
import { cards } from "./tables.ts";

/** Differs once any process has written one of the project's cards or issues, since each version of a row has its own `xmin` and `ctid`. */
async function boardVersion(db: Db, project: string): Promise<string> {
  const of = (table: Table) =>
    sql`(select sum(hashtextextended(xmin::text || ctid::text, 0)) from ${table} where project = ${project})`;
  return JSON.stringify(await db.execute(sql`select ${of(cards)} as cards, ${of(issues)} as issues`));
}

type Reader<T> = (db: Db, project: string) => Promise<T>;

/** Keeps what `read` gave until the project's cards or issues change. It may read nothing else, and callers share its result. */
export function untilBoardChanges<T>(read: Reader<T>): Reader<T> {
  const kept = new LRUCache<string, { version: string; value: T }>({ max: 200 });
  return async (db, project) => {
    // The version comes first, so that a change during the reading makes the next call read again.
    const version = await boardVersion(db, project);
    const last = kept.get(project);
    if (last?.version === version) return last.value;
    const value = await read(db, project);
    kept.set(project, { version, value });
    return value;
  };
}
