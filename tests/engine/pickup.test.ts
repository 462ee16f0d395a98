import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { defaultProjectSettings } from "../../core/contracts/projects/project.ts";
import { insertCard } from "../../db/board/cards.ts";
import { todoQueue } from "../../db/board/pickup.ts";
import { openDatabase } from "../../db/connect.ts";
import { insertProject } from "../../db/projects/projects.ts";
import { newDatabase } from "../support/database.ts";

test("a board is resolved again after any write to its cards or issues, and after no other", async () => {
  const { db, close } = await openDatabase(await newDatabase(), "db/migrations");
  onTestFinished(close);
  for (const name of ["shop", "blog"])
    await insertProject(db, { ...defaultProjectSettings, name, repo: `/${name}` });
  await insertCard(db, "shop", { title: "First", body: "", column: "backlog" });
  await insertCard(db, "shop", { title: "Second", body: "Depends on #1", column: "todo" });
  const top = async (db) => (await todoQueue(db, "shop"))[0];
  const before = await top(db);
  expect(before.blocked).toBe("It waits for #1 to be merged.");
  await insertCard(db, "blog", { title: "Another", body: "", column: "todo" });
  expect(await top(db)).toBe(before);

  const undone = db.transaction(async (tx) => {
    for (const merged of [true, false, true]) {
      await tx.execute(sql`update beeverforge.cards set merged = ${merged} where id = 1`);
      expect((await top(tx)).blocked).toBe(merged ? null : before.blocked);
    }
    tx.rollback();
  });
  await expect(undone).rejects.toThrow("Rollback");
  expect(await top(db)).toEqual(before);

  await db.execute(sql`insert into beeverforge.issues (project, card, reference, url, open, labelled, text_hash, changed_at, blocked_by)
    values ('shop', 2, 'ENG-2', '', true, true, '', now(), '{OPS-1}')`);
  expect((await top(db)).blocked).toContain("blocked by OPS-1");
});
