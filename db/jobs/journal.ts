import { isDeepStrictEqual } from "node:util";
import { and, asc, desc, eq, gt, not, sql } from "drizzle-orm";
import type { Ticket } from "../../core/contracts/card.ts";
import type { Creation, Fact, Happening, JournalEntry } from "../../core/contracts/jobs/fact.ts";
import { answerable, type Job, personsPull } from "../../core/contracts/jobs/job.ts";
import type { Concern } from "../../core/contracts/views.ts";
import { checkMove, columnOf } from "../../core/lifecycle/card-table.ts";
import { createJob } from "../../core/lifecycle/create.ts";
import { historyEntry } from "../../core/lifecycle/history.ts";
import { apply, next } from "../../core/lifecycle/kernel.ts";
import { entriesAfter } from "../../core/lifecycle/thread-entries.ts";
import { cardIs } from "../board/cards.ts";
import { cards } from "../board/tables.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { noteLesson } from "../exchanges/lessons.ts";
import { noteJobDelivery } from "../releases/deliveries.ts";
import { asStored } from "../storable.ts";
import { insertEntry } from "../thread/entries.ts";
import { liveAnswers } from "./answers.ts";
import { addWorkAfter } from "./consequences.ts";
import { signalled } from "./runs.ts";
import { facts, jobs } from "./tables.ts";

function columnsOf(job: Job) {
  const { outcome, wait, sleep, wants = null } = job.activity;
  return {
    seq: job.seq,
    state: job,
    version: job.version,
    ended: outcome !== undefined,
    holdsSlot: job.slot,
    holdsTurn: job.turn,
    wants,
    // The limit is on pull requests that the factory puts before people. A person's own would be there anyway.
    pullWaiting: job.pull.opened !== null && !personsPull(job) && !job.merged && answerable(job) !== null,
    limitedUntil: sleep?.cause === "usage_limit" ? new Date(sleep.until) : null,
    news: outcome ?? (wait ? `wait ${wait.id}` : ""),

    progress: null,
    updatedAt: new Date(job.updatedAt),
  };
}

function concernsOf(before: Job, after: Job, needsWaking: boolean): Concern[] {
  const [was, is] = [columnsOf(before), columnsOf(after)];
  const changed = (...names: (keyof typeof is)[]): boolean => names.some((name) => was[name] !== is[name]);
  const concerns: Record<Concern, boolean> = {
    schedule:
      before.merged !== after.merged ||
      !isDeepStrictEqual(before.place, after.place) ||
      changed("holdsSlot", "holdsTurn", "wants", "pullWaiting", "limitedUntil", "ended"),
    sweep: needsWaking,

    production:
      (after.merged || after.origin.kind === "revert") && (before.merged !== after.merged || changed("news")),
    mirror:
      changed("news") ||
      before.stage !== after.stage ||
      before.activity.sleep?.cause !== after.activity.sleep?.cause,
  };
  return (Object.keys(concerns) as Concern[]).filter((concern) => concerns[concern]);
}

/** Starts a card's job. The caller has locked the card, and found it in To do. */
export async function openJournal(tx: Db, creation: Creation, ticket: Ticket): Promise<void> {
  const job = createJob(creation);
  const { id, project, card } = job;
  const now = new Date(creation.at);
  await tx.insert(jobs).values({ id, project, card, ...ticket, ...columnsOf(job), dueAt: now });
  await tx.insert(facts).values({ jobId: id, seq: job.seq, fact: creation });
  await tx
    .update(cards)
    .set({ jobId: id, column: columnOf(job), delivery: null, updatedAt: now })
    .where(cardIs(project, card));
  await announce(tx, { topic: "card", project, card });
}

export async function readJob(db: Db, id: string): Promise<Job | null> {
  const [row] = await db.select({ state: jobs.state }).from(jobs).where(eq(jobs.id, id));
  return row?.state ?? null;
}

/** Holds the job's row until the transaction ends. */
export async function lockJob(tx: Db, id: string): Promise<Job> {
  const [row] = await tx.select({ state: jobs.state }).from(jobs).where(eq(jobs.id, id)).for("no key update");
  if (!row) throw new Error(`There is no job ${id}.`);
  return row.state;
}

/** Like `lockJob`, for the job of a card that has not ended. */
export async function lockLiveJob(tx: Db, project: string, card: number): Promise<Job | null> {
  const [row] = await tx
    .select({ state: jobs.state })
    .from(jobs)
    .where(and(eq(jobs.project, project), eq(jobs.card, card), not(jobs.ended)))
    .for("no key update");
  return row?.state ?? null;
}

/** Writes a fact, the state that follows and the card's move as one. `before` comes from `lockJob`. */
export async function append(tx: Db, before: Job, happening: Happening): Promise<Job> {
  const fact: Fact = asStored({ ...happening, at: Math.max(Date.now(), before.updatedAt) });
  const job = apply(before, fact);
  const [swapped] = await tx
    .update(jobs)
    .set({ ...columnsOf(job), ...signalled(), ...(job.activity.outcome && { dueAt: null }) })
    .where(and(eq(jobs.id, job.id), eq(jobs.seq, before.seq)))
    .returning({ parked: jobs.parked, runId: jobs.runId });
  if (!swapped) throw new Error(`Job ${job.id} moved on past fact ${before.seq}.`);
  await tx
    .insert(facts)
    .values({ jobId: job.id, seq: job.seq, fact, history: historyEntry(before, fact, job) });
  for (const entry of entriesAfter(before, fact, job)) {
    const stored = await insertEntry(tx, job.project, job.card, { ...entry, jobId: job.id, seq: job.seq });
    await noteLesson(tx, job.project, job.card, stored);
  }

  const [from, to] = [columnOf(before), columnOf(job)];
  if (from !== to) checkMove("factory", from, to);
  if (from !== to || job.merged !== before.merged) {
    await tx
      .update(cards)
      .set({ column: to, merged: job.merged, updatedAt: sql`now()` })
      .where(cardIs(job.project, job.card));
  }
  const delivers = job.merged && (!before.merged || job.activity.outcome !== undefined);
  if (delivers) await noteJobDelivery(tx, job);
  if (delivers || (fact.type === "finished" && fact.kind === "pass"))
    await announce(tx, { topic: "insights" });
  await addWorkAfter(tx, before, fact, job);
  const only = concernsOf(before, job, swapped.parked || swapped.runId === null);
  await announce(tx, { topic: "card", project: job.project, card: job.card, only });
  return job;
}

/** Records what `choose` makes of the job's current state. Null, and no fact, if it makes nothing of it. */
export function record(db: Db, id: string, choose: (job: Job) => Happening | null): Promise<Job | null> {
  return db.transaction(async (tx) => {
    const job = await lockJob(tx, id);
    const happening = job.activity.outcome ? null : choose(job);
    return happening && append(tx, job, happening);
  });
}

/** The fact that starts the job's next effect, if that is due and has not begun. */
export function startOf(job: Job): Happening | null {
  const now = next(job);
  return "do" in now && !job.open ? { type: "started", name: now.do.name, stage: job.stage } : null;
}

/** Records what came of an effect. If another follows at once, the same commit records that one's start. */
export function recordResult(db: Db, id: string, happening: Happening): Promise<Job | null> {
  return db.transaction(async (tx) => {
    const before = await lockJob(tx, id);
    if (before.activity.outcome) return null;
    const job = await append(tx, before, happening);
    const start = startOf(job);
    return start ? append(tx, job, start) : job;
  });
}

/** Like `record`, for a fact that ends a wait. An answer that was accepted for that wait comes first. */
export function recordUnlessAnswered(
  db: Db,
  id: string,
  choose: (job: Job) => Happening | null,
): Promise<Job | null> {
  return db.transaction(async (tx) => {
    await lockJob(tx, id);
    return (await liveAnswers(tx, id)).length > 0 ? null : record(tx, id, choose);
  });
}

export function readJournal(db: Db, id: string, afterSeq = 0): Promise<JournalEntry[]> {
  return db
    .select({ seq: facts.seq, fact: facts.fact, history: facts.history })
    .from(facts)
    .where(and(eq(facts.jobId, id), gt(facts.seq, afterSeq)))
    .orderBy(asc(facts.seq));
}

/** Whether the job's last failure was declared to be one that passes. */
export async function failedInPassing(db: Db, { id, open }: Job): Promise<boolean> {
  const [row] = await db
    .select({ fact: facts.fact })
    .from(facts)
    .where(and(eq(facts.jobId, id), sql`${facts.fact} ->> 'type' = 'failed'`))
    .orderBy(desc(facts.seq))
    .limit(1);
  return row?.fact.type === "failed" && row.fact.key === open?.key && row.fact.transient;
}
