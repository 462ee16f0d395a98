import { randomBytes } from "node:crypto";
import { and, asc, eq, inArray, lt, sql } from "drizzle-orm";
import type { Job, PinnedJob } from "../../core/contracts/jobs/job.ts";
import { activeStates } from "../../core/contracts/previews.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { jobs } from "../jobs/tables.ts";
import { addWork, renewWork } from "../work/queue.ts";
import { previews } from "./tables.ts";

export type StoredPreview = typeof previews.$inferSelect & { project: string; card: number };
type OfJob = Pick<Job, "id" | "project" | "card">;

const isActive = inArray(previews.state, activeStates);

const select = (db: Db) =>
  db
    .select({ preview: previews, project: jobs.project, card: jobs.card })
    .from(previews)
    .innerJoin(jobs, eq(jobs.id, previews.jobId));

const flat = ({ preview, ...of }: Awaited<ReturnType<typeof select>>[number]): StoredPreview => ({
  ...preview,
  ...of,
});

export async function findPreview(
  db: Db,
  by: { id: string } | { jobId: string },
): Promise<StoredPreview | null> {
  const [row] = await select(db).where("id" in by ? eq(previews.id, by.id) : eq(previews.jobId, by.jobId));
  return row ? flat(row) : null;
}

/** The one that was used longest ago comes first. */
export const activePreviews = async (db: Db): Promise<StoredPreview[]> =>
  (await select(db).where(isActive).orderBy(asc(previews.usedAt))).map(flat);

const announcePreview = (db: Db, { project, card }: Pick<Job, "project" | "card">): Promise<void> =>
  announce(db, { topic: "preview", project, card });

const anew = (commit: string) =>
  ({
    state: "starting",
    commit,
    port: null,
    reason: null,
    log: "",
    round: sql`${previews.round} + 1`,
  }) as const;

/** Starts the job's preview in a new box. The caller holds the job's row. */
export async function startPreview(tx: Db, job: PinnedJob, openedBy: string): Promise<void> {
  const set = { ...anew(job.head), openedBy, usedAt: new Date() };
  await tx
    .insert(previews)
    .values({ ...set, id: randomBytes(12).toString("hex"), jobId: job.id, round: 1 })
    .onConflictDoUpdate({ target: previews.jobId, set });
  await addWork(tx, "preview", { key: job.id, project: job.project });
  await announcePreview(tx, job);
}

/** Stores how a start is going. It changes nothing once the preview has stopped or was started again. */
export async function updatePreview(
  db: Db,
  seen: StoredPreview,
  set: Partial<Pick<StoredPreview, "state" | "port" | "reason" | "log" | "usedAt">>,
): Promise<void> {
  await db
    .update(previews)
    .set(set)
    .where(and(eq(previews.id, seen.id), eq(previews.round, seen.round), isActive));
  await announcePreview(db, seen);
}

/** The worker then removes its box. */
export async function stopPreview(tx: Db, seen: StoredPreview, reason: string): Promise<void> {
  await updatePreview(tx, seen, { state: "stopped", reason });
  await renewWork(tx, { kind: "preview", key: seen.jobId });
}

/** A page makes many requests at once, and one write is enough for them. */
export async function noteUse(db: Db, { id, usedAt }: StoredPreview): Promise<void> {
  const recently = new Date(Date.now() - 1000);
  if (usedAt >= recently) return;
  await db
    .update(previews)
    .set({ usedAt: new Date() })
    .where(and(eq(previews.id, id), lt(previews.usedAt, recently)));
}

/** Moves a running preview to the job's new commit, or drops the preview if `commit` is null. */
export async function followJob(tx: Db, job: OfJob, commit: string | null): Promise<void> {
  const ofJob = eq(previews.jobId, job.id);
  const changed = await (commit === null
    ? tx.delete(previews).where(ofJob).returning({ id: previews.id })
    : tx.update(previews).set(anew(commit)).where(and(ofJob, isActive)).returning({ id: previews.id }));
  if (changed.length === 0) return;
  await renewWork(tx, { kind: "preview", key: job.id });
  await announcePreview(tx, job);
}
