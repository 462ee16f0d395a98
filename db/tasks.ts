import { and, asc, eq, lt, not } from "drizzle-orm";
import type { TaskInputs, TaskKind, TaskOutcome } from "../core/contracts/task.ts";
import { announce } from "./changes.ts";
import type { Db } from "./connect.ts";
import { tasks } from "./schema.ts";
import { asStored } from "./storable.ts";

const KEEP_MS = 86_400_000;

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

export async function finishTask(db: Db, id: number, outcome: TaskOutcome): Promise<void> {
  await db
    .update(tasks)
    .set({ result: asStored(outcome), finished: true })
    .where(eq(tasks.id, id));
}

/** Null while it runs, and undefined if there is no such task. */
export async function taskOutcome(db: Db, id: number): Promise<TaskOutcome | null | undefined> {
  const [row] = await db.select({ result: tasks.result }).from(tasks).where(eq(tasks.id, id));
  return row?.result as TaskOutcome | null | undefined;
}
