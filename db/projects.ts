import { and, asc, eq, not } from "drizzle-orm";
import { defaultProjectSettings, type Project } from "../core/contracts/project.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { announce } from "./changes.ts";
import type { Db } from "./connect.ts";
import { jobs, projects } from "./schema.ts";
import { dropTasksOf } from "./tasks.ts";

/** A setting that is newer than the project has its default. */
export const asProject = ({ name, settings }: typeof projects.$inferSelect): Project => ({
  name,
  ...defaultProjectSettings,
  ...settings,
});

export async function listProjects(db: Db): Promise<Project[]> {
  return (await db.select().from(projects).orderBy(asc(projects.name))).map(asProject);
}

export async function readProject(db: Db, name: string): Promise<Project> {
  const [row] = await db.select().from(projects).where(eq(projects.name, name));
  if (row) return asProject(row);
  const known = (await listProjects(db)).map((project) => project.name);
  const others = known.length > 0 ? `The projects are: ${known.join(", ")}. ` : "";
  throw new Refusal(
    "not_found",
    `There is no project ${name}.`,
    `${others}Add one with: beeverforge project add NAME REPO`,
  );
}

export const nameTaken = (name: string): Refusal =>
  new Refusal(
    "conflict",
    `There is already a project ${name}.`,
    `Choose another name, or change it with: beeverforge project set ${name}`,
  );

export async function insertProject(db: Db, { name, ...settings }: Project): Promise<void> {
  const rows = await db.insert(projects).values({ name, settings }).onConflictDoNothing().returning();
  if (rows.length === 0) throw nameTaken(name);
  await announce(db, { topic: "board", project: name });
}

export async function updateProject(db: Db, { name, ...settings }: Project): Promise<void> {
  await db.update(projects).set({ settings }).where(eq(projects.name, name));
  await announce(db, { topic: "board", project: name });
}

/** Deletes a project with its cards and their history. */
export function deleteProject(db: Db, name: string): Promise<void> {
  return db.transaction(async (tx) => {
    // The lock keeps a new job out, since its row has to refer to this one.
    await tx.select().from(projects).where(eq(projects.name, name)).for("update");
    const live = await tx
      .select({ card: jobs.card })
      .from(jobs)
      .where(and(eq(jobs.project, name), not(jobs.ended)));
    if (live.length > 0) {
      throw new Refusal(
        "conflict",
        `${name} has jobs that have not ended, on cards ${live.map(({ card }) => card).join(", ")}.`,
        `Stop each with: beeverforge card stop ${name} CARD`,
      );
    }
    await tx.delete(projects).where(eq(projects.name, name));
    await dropTasksOf(tx, name);
    await announce(tx, { topic: "board", project: name });
  });
}
