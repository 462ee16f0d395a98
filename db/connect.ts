import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import type { PgDatabase } from "drizzle-orm/pg-core";
import { drizzle, type PostgresJsQueryResultHKT } from "drizzle-orm/postgres-js";
import { migrate } from "drizzle-orm/postgres-js/migrator";
import postgres, { type Sql } from "postgres";
import { Refusal } from "../core/contracts/refusal.ts";
import { type Changes, listenForChanges } from "./changes.ts";
import { upgradeJobs } from "./jobs/upgrade.ts";
import { advisoryLocks, type Locks } from "./locks.ts";

/** What the services' connections are called, by which a restore sees that one is running. */
export const SERVICE_NAME = "beeverforge";

/** The database, or a transaction in it. */
export type Db = PgDatabase<PostgresJsQueryResultHKT>;

export interface Database {
  db: Db;
  locks: Locks;
  changes: Changes;
  close(): Promise<void>;
}

/** Statements with more are inserts of many rows, whose text is seldom the same twice. */
const MOST_PREPARED_VALUES = 40;

/** Drizzle has each statement parsed and described anew, which is a second round trip. This keeps them prepared. */
const preparing = (client: Sql): Sql =>
  new Proxy(client, {
    get(target, name) {
      if (name === "unsafe")
        return (text: string, values: never[] = []) =>
          target.unsafe(text, values, { prepare: values.length <= MOST_PREPARED_VALUES });
      const member = Reflect.get(target, name);
      if (name !== "begin" && name !== "savepoint") return member;
      return (work: (inner: Sql) => unknown) => member((inner: Sql) => work(preparing(inner)));
    },
  });

export const fromNewerVersion = (what: "database" | "backup"): Refusal =>
  new Refusal(
    "conflict",
    `The ${what} was written by a newer version of BeeverForge, so it was left untouched.`,
    "Run that version or a later one.",
  );

async function refuseNewer(db: Db, migrationsFolder: string): Promise<void> {
  const [table] = await db.execute(sql`select to_regclass('beeverforge_migrations.applied') as name`);
  if (!table?.name) return;
  const [applied] = await db.execute(sql`select max(created_at) as at from beeverforge_migrations.applied`);
  const known = Math.max(...readMigrationFiles({ migrationsFolder }).map((file) => file.folderMillis));
  if (Number(applied?.at) <= known) return;
  throw fromNewerVersion("database");
}

/** Connects and applies the migrations. Any number of processes may do so at once. */
export async function openDatabase(
  url: string,
  migrationsFolder: string,
  onUpgrade: (jobsLeft: number) => void = () => {},
): Promise<Database> {
  const quiet = { onnotice: () => {}, connection: { application_name: SERVICE_NAME } };
  const pool = postgres(url, { ...quiet, max: 10, idle_timeout: 60 });
  const lockConnection = postgres(url, { ...quiet, max: 1, max_lifetime: null });
  const db = drizzle(preparing(pool), { casing: "snake_case" });
  const locks = advisoryLocks(lockConnection);
  const close = async (): Promise<void> => {
    await Promise.all([pool.end({ timeout: 2 }), lockConnection.end({ timeout: 2 })]);
  };
  try {
    await locks.hold("migrate", async () => {
      await refuseNewer(db, migrationsFolder);
      await migrate(db, {
        migrationsFolder,
        migrationsSchema: "beeverforge_migrations",
        migrationsTable: "applied",
      });
      await upgradeJobs(db, onUpgrade);
    });
    return { db, locks, changes: await listenForChanges(pool), close };
  } catch (error) {
    await close();
    throw error;
  }
}

const outages = /^(ECONN|ETIMEDOUT|EPIPE|ENOTFOUND|EAI_AGAIN|CONNECT|08|53|57P|40P01)/;

/** Whether the database failed for a reason that passes. Drizzle keeps the driver's error as the cause. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return ("code" in error && outages.test(String(error.code))) || isOutage(error.cause);
}
