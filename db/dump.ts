import { readMigrationFiles } from "drizzle-orm/migrator";
import type { TransactionSql } from "postgres";
import { Refusal } from "../core/contracts/refusal.ts";
import { SERVICE_NAME } from "./connect.ts";

// Rows travel in Postgres's own text form. That is exact for every type, and needs no pg_dump of the right version.

export type Piece = { table: string; rows: string[] } | { sequence: string; value: string };

const ROWS_AT_ONCE = 200;

/** These decide how times and numbers are written. */
export const EXACTLY =
  "set local datestyle = iso; set local extra_float_digits = 3; set local bytea_output = hex";

async function exists(tx: TransactionSql, table: string): Promise<boolean> {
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

async function refuseUnlessUnused(tx: TransactionSql): Promise<void> {
  const services =
    await tx`select from pg_stat_activity where datname = current_database() and application_name = ${SERVICE_NAME}`;
  if (services.length > 0)
    throw new Refusal(
      "conflict",
      "A factory is running on this database.",
      "Stop its workers and its panel first.",
    );
  if (!(await exists(tx, "beeverforge.projects"))) return;
  const used = await tx`select from beeverforge.projects union all select from beeverforge.credentials
    union all (select from beeverforge.people offset 1) limit 1`;
  if (used.length > 0)
    throw new Refusal(
      "conflict",
      "This installation has projects, credentials or people, so nothing was restored.",
      "Restore into a new BEEVERFORGE_HOME, or an empty database.",
    );
}

/** Gives an unused database the tables that there were at `migration`. The next start applies the later ones. */
export async function prepareForRestore(
  tx: TransactionSql,
  migrationsFolder: string,
  migration: number,
): Promise<void> {
  const known = readMigrationFiles({ migrationsFolder });
  const newest = Math.max(...known.map(({ folderMillis }) => folderMillis));
  if (Math.max(migration, (await migrationOf(tx)) ?? 0) > newest)
    throw new Refusal(
      "conflict",
      `The ${migration > newest ? "backup" : "database"} was written by a newer version of BeeverForge, so nothing was restored.`,
      "Run that version or a later one.",
    );
  await refuseUnlessUnused(tx);
  await tx.unsafe(`drop schema if exists beeverforge, beeverforge_migrations cascade; create schema beeverforge_migrations;
    create table beeverforge_migrations.applied (id serial primary key, hash text not null, created_at bigint)`);
  for (const { sql, hash, folderMillis } of known.filter((it) => it.folderMillis <= migration)) {
    for (const statement of sql) await tx.unsafe(statement);
    await tx`insert into beeverforge_migrations.applied (hash, created_at) values (${hash}, ${folderMillis})`;
  }
}

export async function load(tx: TransactionSql, piece: Piece): Promise<void> {
  if ("sequence" in piece) {
    await tx`select setval(format('beeverforge.%I', ${piece.sequence}::text), ${piece.value}::text::bigint)`;
    return;
  }
  await tx`insert into beeverforge.${tx(piece.table)}
    select * from unnest(array(select json_array_elements_text(${JSON.stringify(piece.rows)}::text::json))::beeverforge.${tx(piece.table)}[])`;
}
