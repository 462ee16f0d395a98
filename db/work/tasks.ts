import { and, desc, eq, gt, isNotNull, isNull, or } from "drizzle-orm";
import type { Project } from "../../core/contracts/projects/project.ts";
import type { Proof } from "../../core/contracts/projects/redraft.ts";
import {
  type TaskInputs,
  type TaskKind,
  type TaskOutcome,
  type TaskProgress,
  type TaskResults,
  taskKinds,
} from "../../core/contracts/work.ts";
import type { Db } from "../connect.ts";
import { asStored } from "../storable.ts";
import { addWork, findWork } from "./queue.ts";
import { work } from "./tables.ts";

const CANDIDATE_MS = 60 * 60_000;

export function addTask<K extends TaskKind>(db: Db, kind: K, input: TaskInputs[K]): Promise<number> {
  const about: string | Project | null = "project" in input ? input.project : null;
  return addWork<TaskKind>(db, kind, { input, project: typeof about === "string" ? about : about?.name });
}

/** Null if there is none. It has its `progress` while it runs, and then its `outcome`. */
export async function readTask(
  db: Db,
  id: number,
): Promise<{ outcome?: TaskOutcome; progress?: TaskProgress | null } | null> {
  const task = await findWork<TaskKind>(db, id);
  if (!task || !taskKinds.includes(task.kind)) return null;
  return task.dueAt
    ? { progress: task.result as TaskProgress | null }
    : { outcome: task.result as TaskOutcome };
}

/** The proof that a finished `doctor` has made: one task's, or a project's latest. */
export async function findProof(
  db: Db,
  { project, task }: { project?: string; task?: number },
): Promise<{ project: string; proof: Proof } | null> {
  const rows = await db
    .select({ project: work.project, result: work.result })
    .from(work)
    .where(
      and(
        eq(work.kind, "doctor"),
        isNull(work.dueAt),
        project === undefined ? undefined : eq(work.project, project),
        task === undefined ? undefined : eq(work.id, task),
      ),
    )
    .orderBy(desc(work.id));
  for (const { project, result } of rows) {
    const proof = (result as TaskResults["doctor"] | null)?.proof;
    if (project && proof) return { project, proof };
  }
  return null;
}

export async function dropTask(db: Db, id: number): Promise<void> {
  await db.delete(work).where(eq(work.id, id));
}

/** Settings that are neither saved nor refused yet. After a slow first fetch they count for an hour, for another try. */
export async function projectsBeingChecked(db: Db): Promise<Project[]> {
  const recent = gt(work.createdAt, new Date(Date.now() - CANDIDATE_MS));
  const rows = await db
    .select({ input: work.input })
    .from(work)
    .where(and(eq(work.kind, "check_project"), or(isNotNull(work.dueAt), recent)));
  return rows.map(({ input }) => (input as TaskInputs["check_project"]).project);
}

/** A running task keeps its progress where its outcome will be. */
export async function noteProgress(db: Db, id: number, progress: TaskProgress): Promise<void> {
  await db
    .update(work)
    .set({ result: asStored(progress) })
    .where(and(eq(work.id, id), isNotNull(work.dueAt)));
}
