import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { drizzle } from "drizzle-orm/postgres-js";
import { migrate } from "drizzle-orm/postgres-js/migrator";
import postgres from "postgres";
import { newDatabase } from "./database.ts";

/** The address of a database that has only the first `count` migrations, and the rows that `fill` gives it. */
export async function earlierDatabase(count, fill) {
  const migrationsFolder = mkdtempSync(join(tmpdir(), "migrations-"));
  cpSync("db/migrations", migrationsFolder, { recursive: true });
  const file = join(migrationsFolder, "meta/_journal.json");
  const journal = JSON.parse(readFileSync(file, "utf8"));
  writeFileSync(file, JSON.stringify({ ...journal, entries: journal.entries.slice(0, count) }));
  const url = await newDatabase();
  const connection = postgres(url, { max: 1, onnotice() {} });
  try {
    const db = drizzle(connection, { casing: "snake_case" });
    await migrate(db, {
      migrationsFolder,
      migrationsSchema: "beeverforge_migrations",
      migrationsTable: "applied",
    });
    await fill(db);
    return url;
  } finally {
    await connection.end();
    rmSync(migrationsFolder, { recursive: true });
  }
}
