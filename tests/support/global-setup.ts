import { once } from "node:events";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import postgres from "postgres";
import { reservePort } from "../../main/up/ports.ts";
import { embeddedPostgres } from "../../main/up/postgres.ts";
import { eventually } from "./waiting.ts";

/** One Postgres server for the whole run. Each test's factory gets a database of its own in it. */
export default async function setup({ provide }) {
  const dir = mkdtempSync(join(tmpdir(), "beeverforge-postgres-"));
  const port = await reservePort();
  const { url, launch } = await embeddedPostgres(dir, port, "for-tests");
  // Tests kill the factory's processes, never the machine, so nothing needs to reach the disk. Many factories run at once.
  appendFileSync(join(dir, "data/postgresql.conf"), "fsync = off\nmax_connections = 300\n");
  const server = launch();
  const sql = postgres(url, { max: 1 });
  await eventually(() => sql`select 1`);
  await sql.end();
  provide("postgresUrl", url);
  return async () => {
    server.kill("SIGQUIT");
    await once(server, "exit");
    rmSync(dir, { recursive: true, force: true });
  };
}
