import type { TransactionSql } from "postgres";

// Rows travel in Postgres's own text form. That is exact for every type, and needs no pg_dump of the right version.

export type Piece = { table: string; rows: string[] } | { sequence: string; value: string };

const ROWS_AT_ONCE = 200;

/** These decide how times and numbers are written. */
export const EXACTLY =
  "set local datestyle = iso; set local extra_float_digits = 3; set local bytea_output = hex";

export async function exists(tx: TransactionSql, table: string): Promise<boolean> {
  return Boolean((await tx`select to_regclass(${table}) as found`)[0]?.found);
}

/** The time of the last migration that was applied. Null for a database that no factory has used. */
export async function migrationOf(tx: TransactionSql): Promise<number | null> {
  if (!(await exists(tx, "beeverforge_migrations.applied"))) return null;
  return Number((await tx`select max(created_at) as at from beeverforge_migrations.applied`)[0]?.at) || null;
}

/** Every table, after those that it refers to. */
const tablesOf = (tx: TransactionSql) => tx<{ name: string; large: boolean }[]>`
  with recursive ranked(id, depth) as (
    select oid, 0 from pg_class where relnamespace = 'beeverforge'::regnamespace and relkind = 'r'
    union
    select conrelid, depth + 1 from ranked join pg_constraint on confrelid = id and conrelid <> id
      where connamespace = 'beeverforge'::regnamespace)
  select relname as name, exists (select from pg_attribute where attrelid = id and atttypid = 'bytea'::regtype) as large
  from ranked join pg_class on oid = id group by id, relname order by max(depth), relname`;

export async function* dump(tx: TransactionSql): AsyncGenerator<Piece> {
  for (const { name, large } of await tablesOf(tx)) {
    const query = tx<{ row: string }[]>`select whole::text as row from beeverforge.${tx(name)} whole`;
    for await (const rows of query.cursor(large ? 1 : ROWS_AT_ONCE))
      yield { table: name, rows: rows.map(({ row }) => row) };
  }
  yield* await tx<{ sequence: string; value: string }[]>`
    select sequencename as sequence, last_value::text as value from pg_sequences
    where schemaname = 'beeverforge' and last_value is not null`;
}
