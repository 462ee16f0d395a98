import { and, asc, eq, inArray, sql } from "drizzle-orm";
import type { Project } from "../../core/contracts/projects/project.ts";
import type { Db } from "../connect.ts";
import { asProject } from "../projects/projects.ts";
import { projects } from "../projects/tables.ts";
import { cards } from "./tables.ts";

/** In the order in which the scheduler serves them. */
export async function projectsByTurn(db: Db): Promise<Project[]> {
  const rows = await db
    .select()
    .from(projects)
    .orderBy(sql`${projects.lastServedAt} nulls first`, asc(projects.createdAt));
  return rows.map(asProject);
}

/** The cards whose job is under way, and waits for no person. */
export async function runningCards(db: Db, project: string): Promise<number[]> {
  const rows = await db
    .select({ id: cards.id })
    .from(cards)
    .where(and(eq(cards.project, project), inArray(cards.column, ["in_progress", "in_review"])))
    .orderBy(asc(cards.id));
  return rows.map(({ id }) => id);
}
