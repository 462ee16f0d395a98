import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import postgres, { type TransactionSql } from "postgres";
import { EXACTLY } from "../../db/backup/dump.ts";
import { readSecret } from "../secrets.ts";
import type { Settings } from "../settings.ts";
import { reservePort } from "../up/ports.ts";
import { embeddedAddress, embeddedPostgres } from "../up/postgres.ts";
import { claimHome, isRunning } from "../up/run-file.ts";
import { databaseAddress, whenPostgresAnswers } from "../wiring.ts";

type Work<T> = (tx: TransactionSql) => Promise<T>;

async function transact<T>(url: string, mode: string, work: Work<T>): Promise<T> {
  const sql = postgres(url, { max: 1, onnotice() {} });
  try {
    await whenPostgresAnswers(new URL(url), () => sql`select`);
    return (await sql.begin(mode, (tx) => tx.unsafe(EXACTLY).then(() => work(tx)))) as T;
  } finally {
    await sql.end({ timeout: 2 });
  }
}

/** Runs one transaction without migrating the database. It starts an embedded Postgres that is not running. */
export async function inDatabase<T>(settings: Settings, mode: string, work: Work<T>): Promise<T> {
  if (settings.DATABASE_URL) return transact(databaseAddress(settings).href, mode, work);
  const dir = join(settings.home, "postgres");
  const password = readSecret(settings.secretsDir, "database/password");
  if (await isRunning(settings.home)) {
    const port = Number(readFileSync(join(dir, "data/postmaster.pid"), "utf8").split("\n")[3]);
    return transact(embeddedAddress(port, password), mode, work);
  }
  const claim = await claimHome(settings.home);
  try {
    const port = await reservePort();
    const { url, launch } = await embeddedPostgres(dir, port, password);
    const server = launch();
    const exited = once(server, "exit");
    return await transact(url, mode, work).finally(() => server.kill("SIGINT") && exited);
  } finally {
    claim.remove();
  }
}
