import { randomBytes } from "node:crypto";
import postgres from "postgres";
import { inject } from "vitest";

/** The address of a new, empty database on the test run's Postgres. */
export async function newDatabase() {
  const url = new URL(inject("postgresUrl"));
  const sql = postgres(url.href, { max: 1 });
  url.pathname = `test_${randomBytes(6).toString("hex")}`;
  await sql`create database ${sql(url.pathname.slice(1))}`;
  await sql.end();
  return url.href;
}
