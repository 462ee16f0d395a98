import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { defaultProjectSettings } from "../../core/contracts/projects/project.ts";
import { insertCard } from "../../db/board/cards.ts";
import { boardRows } from "../../db/board/rows.ts";
import { openDatabase } from "../../db/connect.ts";
import { schedule } from "../../db/jobs/scheduler.ts";
import { insertProject } from "../../db/projects/projects.ts";
import { sweep } from "../../functions/engine/sweep.ts";
import { newDatabase } from "../support/database.ts";

test("a job for which no run ever starts is asked for again, and its card says so", async () => {
  const services = await openDatabase(await newDatabase(), "db/migrations");
  onTestFinished(services.close);
  const { db } = services;
  await insertProject(db, { ...defaultProjectSettings, name: "shop", repo: "/shop" });
  await insertCard(db, "shop", { title: "A card", body: "", column: "todo" });
  await Promise.all([schedule(db, 5), schedule(db, 5)]);

  const asked = [];
  for (const _ of [1, 2, 3]) {
    await db.execute(sql`update beeverforge.jobs set due_at = now() - interval '1 second'`);
    await sweep(services, { start: async (_job, again) => asked.push(again) });
  }
  expect(asked).toEqual([false, true, true]);
  expect((await boardRows(db, "shop"))[0].progress).toContain("BEEVERFORGE_WORKER_URL");
});
