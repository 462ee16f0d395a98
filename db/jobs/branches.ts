import { and, eq, ne, sql } from "drizzle-orm";
import type { Db } from "../connect.ts";
import { jobs } from "./tables.ts";

const branchOfJob = sql<string>`${jobs.state} ->> 'branch'`;

/** The branches of a project's jobs, ended ones too, apart from the job `except`. Their names follow no fixed form. */
export async function jobBranches(db: Db, project: string, except = ""): Promise<string[]> {
  const rows = await db
    .select({ branch: branchOfJob })
    .from(jobs)
    .where(and(eq(jobs.project, project), ne(jobs.id, except)));
  return rows.map(({ branch }) => branch);
}

/** The card whose job has, or had, this branch. */
export async function cardOfBranch(db: Db, project: string, branch: string): Promise<number | null> {
  const [row] = await db
    .select({ card: jobs.card })
    .from(jobs)
    .where(and(eq(jobs.project, project), eq(branchOfJob, branch)));
  return row?.card ?? null;
}
