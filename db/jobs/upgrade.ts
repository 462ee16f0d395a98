import { eq, lt, sql } from "drizzle-orm";
import type { Creation, Fact } from "../../core/contracts/jobs/fact.ts";
import { JOB_VERSION } from "../../core/contracts/jobs/job.ts";
import { recoveredHistory } from "../../core/lifecycle/recovered-history.ts";
import { type StoredJob, upgrade } from "../../core/lifecycle/upgrade.ts";
import type { Db } from "../connect.ts";
import { readJournal } from "./journal.ts";
import { facts, jobs } from "./tables.ts";

const AT_ONCE = 250;

async function upgradeOne(tx: Db, stored: StoredJob, id: string): Promise<void> {
  const [creation, ...later] = (await readJournal(tx, id)).map(({ fact }) => fact) as [Creation, ...Fact[]];
  const job = upgrade(stored, creation);
  await tx.update(jobs).set({ state: job, version: job.version }).where(eq(jobs.id, id));
  if (stored.version !== undefined) return;
  const entries = JSON.stringify(Object.fromEntries(recoveredHistory(job, creation, later)));
  await tx.execute(sql`
    update ${facts} set history = entry.value from json_each(${entries}::text::json) entry
    where job_id = ${id} and seq = entry.key::int`);
}

/** Rewrites the jobs that an earlier version stored. If it is interrupted, the next start goes on where it was. */
export async function upgradeJobs(db: Db, onProgress: (left: number) => void): Promise<void> {
  const isOld = lt(jobs.version, JOB_VERSION);
  for (let left = await db.$count(jobs, isOld); left > 0; left -= AT_ONCE) {
    onProgress(left);
    const rows = await db.select({ id: jobs.id, state: jobs.state }).from(jobs).where(isOld).limit(AT_ONCE);

    await db.transaction(async (tx) => {
      for (const { id, state } of rows) await upgradeOne(tx, state, id);
    });
  }
}
