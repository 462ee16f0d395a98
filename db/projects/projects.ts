import { and, asc, eq, not } from "drizzle-orm";
import { defaultProjectSettings, type Project } from "../../core/contracts/projects/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { jobs } from "../jobs/tables.ts";
import { addProjectWork } from "../work/queue.ts";
import { work } from "../work/tables.ts";
import { projects } from "./tables.ts";

/** A setting that is newer than the project has its default. */
export const asProject = ({ name, settings }: typeof projects.$inferSelect): Project => ({
  name,
  ...defaultProjectSettings,
  ...settings,
});

export async function datedProjects(db: Db): Promise<{ project: Project; addedAt: Date }[]> {
  const rows = await db.select().from(projects).orderBy(asc(projects.name));
  return rows.map((row) => ({ project: asProject(row), addedAt: row.createdAt }));
}

export const listProjects = async (db: Db): Promise<Project[]> =>
  (await datedProjects(db)).map(({ project }) => project);

export async function readProject(db: Db, name: string): Promise<Project> {
  const project = await findProject(db, name);
  if (project) return project;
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
  ).at("name");

export function insertProject(db: Db, project: Project): Promise<Project> {
  const { name, ...settings } = project;
  return db.transaction(async (tx) => {
    const rows = await tx.insert(projects).values({ name, settings }).onConflictDoNothing().returning();
    if (rows.length === 0) throw nameTaken(name);
    for (const kind of ["poll", "production"] as const) await addProjectWork(tx, kind, name);
    await announce(tx, { topic: "board", project: name });
    return project;
  });
}

async function updateProject(db: Db, { name, ...settings }: Project): Promise<void> {
  await db.update(projects).set({ settings }).where(eq(projects.name, name));
  await announce(db, { topic: "board", project: name });
}

/** Changes some of a project's settings under its row's lock. `change` gives null to leave them. */
export function amendProject(
  db: Db,
  name: string,
  change: (project: Project) => Partial<Project> | null,
): Promise<Project> {
  return db.transaction(async (tx) => {
    await tx.select().from(projects).where(eq(projects.name, name)).for("no key update");
    const before = await readProject(tx, name);
    const changes = change(before);
    if (changes) await updateProject(tx, { ...before, ...changes });
    return { ...before, ...changes };
  });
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
    // The input and result of a task hold its settings, its manifest and the output of its gates.
    await tx.delete(work).where(eq(work.project, name));
    await announce(tx, { topic: "board", project: name });
  });
}

export async function findProject(db: Db, name: string): Promise<Project | null> {
  const [row] = await db.select().from(projects).where(eq(projects.name, name));
  return row ? asProject(row) : null;
}
