import { readMigrationFiles } from "drizzle-orm/migrator";
import type { TransactionSql } from "postgres";
import { Refusal } from "../../core/contracts/refusal.ts";
import { fromNewerVersion, SERVICE_NAME } from "../connect.ts";
import { exists, migrationOf, type Piece } from "./dump.ts";

// Puts a dump back. It may be of an earlier schema than the tables have, so all of this is plain SQL.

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
  if (migration > newest) throw fromNewerVersion("backup");
  if (((await migrationOf(tx)) ?? 0) > newest) throw fromNewerVersion("database");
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

/** The runs were on another engine. Each job gets a new one when it is next due. */
export async function forgetRuns(tx: TransactionSql): Promise<void> {
  await tx`update beeverforge.jobs set run_id = null, parked = false, nudges = 0,
    due_at = case when due_at is not null then now() end where not ended`;
}
