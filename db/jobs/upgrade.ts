import { asc, eq, lt, sql } from "drizzle-orm";
import type { Creation, Fact } from "../../core/contracts/jobs/fact.ts";
import { JOB_VERSION, type Job } from "../../core/contracts/jobs/job.ts";
import { recoveredHistory } from "../../core/lifecycle/recovered-history.ts";
import { entriesOfAnswer } from "../../core/lifecycle/thread-entries.ts";
import { commentsIn, type StoredJob, upgrade } from "../../core/lifecycle/upgrade.ts";
import { roles } from "../../core/ports/harness.ts";
import type { Db } from "../connect.ts";
import { insertEntry, type NewEntry } from "../thread/entries.ts";
import { readJournal } from "./journal.ts";
import { facts, jobs } from "./tables.ts";

const AT_ONCE = 250;

const isRole = (name: string): boolean => roles.some((role) => role === name);

/** Puts the notes and the comments that a job from before threads was given into its card's thread. */
async function fillThread(tx: Db, job: Job, later: Fact[]): Promise<void> {
  const { id: jobId, project, card } = job;
  const origins = new Set<string>();
  for (const [index, fact] of later.entries()) {
    const comments = commentsIn(fact).map(
      ({ id, author, text, place, requestsChanges }): NewEntry => ({
        ...{ kind: "message", author, via: "pull", text, origin: `pull ${job.pull.opened?.number} ${id}` },
        details: { ...(place && { place }), requestsChanges },
      }),
    );
    const entries: NewEntry[] = fact.type === "answered" ? entriesOfAnswer(fact.answer) : comments;
    const pass =
      entries.length > 0 && later.slice(index).find((it) => it.type === "started" && isRole(it.name));
    const delivery = pass &&
      pass.type === "started" && { deliveredAt: new Date(pass.at), deliveredTo: pass.name };
    for (const entry of entries.filter(({ origin }) => !origin || !origins.has(origin))) {
      origins.add(entry.origin ?? "");
      await insertEntry(tx, project, card, {
        ...entry,
        ...delivery,
        jobId,
        seq: index + 2,
        createdAt: new Date(fact.at),
      });
    }
  }
}

async function upgradeOne(tx: Db, stored: StoredJob, id: string): Promise<void> {
  const [creation, ...later] = (await readJournal(tx, id)).map(({ fact }) => fact) as [Creation, ...Fact[]];
  const job = upgrade(stored, creation, later);
  await tx.update(jobs).set({ state: job, version: job.version }).where(eq(jobs.id, id));
  if ((stored.version ?? 0) < 2) await fillThread(tx, job, later);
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
    const rows = await db
      .select({ id: jobs.id, state: jobs.state })
      .from(jobs)
      .where(isOld)
      .orderBy(asc(jobs.createdAt))
      .limit(AT_ONCE);

    await db.transaction(async (tx) => {
      for (const { id, state } of rows) await upgradeOne(tx, state, id);
    });
  }
}
