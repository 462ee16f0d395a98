import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../db/connect.ts";
import { cardNumberFor, listIssues } from "../../db/providers/issues.ts";
import { earlierDatabase } from "../support/earlier-database.ts";

/** A database that had issue 7 before issues had references, and has been migrated since. */
async function upgraded() {
  const url = await earlierDatabase(12, async (db) => {
    for (const row of [
      `projects (name, settings) values ('shop', '{}')`,
      `cards (project, id, title, body, "column", position, depends_on) values ('shop', 7, 'Old', '', 'backlog', 1, '{}')`,
      `issues (project, card, url, open, labelled, text_hash, changed_at) values ('shop', 7, '', true, false, '', now())`,
    ])
      await db.execute(sql.raw(`insert into beeverforge.${row}`));
  });
  const { db, close } = await openDatabase(url, "db/migrations");
  onTestFinished(close);
  return db;
}

test("a stored issue's reference is its card's number, and only a numbered issue chooses its card's", async () => {
  const db = await upgraded();
  expect(await listIssues(db, "shop")).toMatchObject([{ card: 7, reference: "7" }]);
  const numbers = ["7", "3", "120", "ENG-3", "12345678901234"].map((it) => cardNumberFor(db, "shop", it));
  expect(await Promise.all(numbers)).toEqual([7, 3, 120, 8, 8]);
});
