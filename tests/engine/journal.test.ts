import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { defaultProjectSettings } from "../../core/contracts/projects/project.ts";
import { insertCard } from "../../db/board/cards.ts";
import { openDatabase } from "../../db/connect.ts";
import { record, recordResult, startOf } from "../../db/jobs/journal.ts";
import { liveJobs } from "../../db/jobs/lists.ts";
import { schedule } from "../../db/jobs/scheduler.ts";
import { insertProject } from "../../db/projects/projects.ts";
import { newDatabase } from "../support/database.ts";

test("a result and the next effect's start are one commit, and a result that leads to a wait starts nothing", async () => {
  const { db, close } = await openDatabase(await newDatabase(), "db/migrations");
  onTestFinished(close);
  await insertProject(db, { ...defaultProjectSettings, name: "shop", repo: "/shop" });
  await insertCard(db, "shop", { title: "A card", body: "", column: "todo" });
  await schedule(db, 1);
  const [{ id }] = await liveJobs(db, "shop");

  const { key } = (await record(db, id, startOf)).open;
  await recordResult(db, id, { type: "failed", key, reason: "It broke.", transient: false });
  await record(db, id, () => ({ type: "stopped", person: "ada" }));
  const job = await recordResult(db, id, { type: "abandoned", key });

  expect(job.open.effect.name).toBe("clean up");
  const commits = await db.execute(sql`
    select string_agg(fact ->> 'type', ' ' order by seq) as facts
    from beeverforge.facts group by xmin::text order by min(seq)`);
  expect(commits.map(({ facts }) => facts)).toEqual([
    "created",
    "started",
    "failed",
    "stopped",
    "abandoned started",
  ]);
});
