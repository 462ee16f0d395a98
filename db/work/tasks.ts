import { and, asc, eq, gt, lt, not, or, sql } from "drizzle-orm";
import type { Project } from "../../core/contracts/projects/project.ts";
import type { TaskInputs, TaskKind, TaskOutcome, TaskProgress } from "../../core/contracts/task.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { asStored } from "../storable.ts";
import { tasks } from "./tables.ts";

const KEEP_MS = 86_400_000;
const CANDIDATE_MS = 60 * 60_000;

export type OpenTask = { [K in TaskKind]: { id: number; kind: K; input: TaskInputs[K] } }[TaskKind];

export async function addTask<K extends TaskKind>(db: Db, kind: K, input: TaskInputs[K]): Promise<number> {
  await db.delete(tasks).where(lt(tasks.createdAt, new Date(Date.now() - KEEP_MS)));
  const [row] = await db
    .insert(tasks)
    .values({ kind, input: asStored(input) })
    .returning({ id: tasks.id });
  await announce(db, { topic: "task" });
  return row?.id ?? 0;
}

export async function openTasks(db: Db, id?: number): Promise<OpenTask[]> {
  const rows = await db
    .select({ id: tasks.id, kind: tasks.kind, input: tasks.input })
    .from(tasks)
    .where(and(not(tasks.finished), id === undefined ? undefined : eq(tasks.id, id)))
    .orderBy(asc(tasks.id));
  return rows as OpenTask[];
}

export async function dropTask(db: Db, id: number): Promise<void> {
  await db.delete(tasks).where(eq(tasks.id, id));
}

/** Their inputs and results hold its settings, its manifest and the output of its gates. */
export async function dropTasksOf(db: Db, project: string): Promise<void> {
  const named = sql`coalesce(${tasks.input} -> 'project' ->> 'name', ${tasks.input} ->> 'project')`;
  await db.delete(tasks).where(eq(named, project));
}

/** Settings that are neither saved nor refused yet. After a slow first fetch they count for an hour, for another try. */
export async function projectsBeingChecked(db: Db): Promise<Project[]> {
  const recent = gt(tasks.createdAt, new Date(Date.now() - CANDIDATE_MS));
  const rows = await db
    .select({ input: tasks.input })
    .from(tasks)
    .where(and(eq(tasks.kind, "check_project"), or(not(tasks.finished), recent)));
  return rows.map(({ input }) => (input as TaskInputs["check_project"]).project);
}

export async function finishTask(db: Db, id: number, outcome: TaskOutcome): Promise<void> {
  await db
    .update(tasks)
    .set({ result: asStored(outcome), finished: true })
    .where(eq(tasks.id, id));
}

/** A running task keeps its progress where its outcome will be. */
export async function noteProgress(db: Db, id: number, progress: TaskProgress): Promise<void> {
  await db
    .update(tasks)
    .set({ result: asStored(progress) })
    .where(and(eq(tasks.id, id), not(tasks.finished)));
}

async function stored(db: Db, id: number): Promise<{ result: unknown; finished: boolean } | undefined> {
  const [row] = await db
    .select({ result: tasks.result, finished: tasks.finished })
    .from(tasks)
    .where(eq(tasks.id, id));
  return row;
}

/** Null while it runs, and undefined if there is no such task. */
export async function taskOutcome(db: Db, id: number): Promise<TaskOutcome | null | undefined> {
  const row = await stored(db, id);
  return row && (row.finished ? (row.result as TaskOutcome) : null);
}

/** Null unless it runs and has reported. */
export async function taskProgress(db: Db, id: number): Promise<TaskProgress | null> {
  const row = await stored(db, id);
  return row?.finished === false ? (row.result as TaskProgress | null) : null;
}
