import { and, eq, ne, sql } from "drizzle-orm";
import type { Db } from "../connect.ts";
import { jobs } from "./tables.ts";

/** The branches of a project's jobs, ended ones too, apart from the job `except`. Their names follow no fixed form. */
export async function jobBranches(db: Db, project: string, except = ""): Promise<string[]> {
  const rows = await db
    .select({ branch: sql<string>`${jobs.state} ->> 'branch'` })
    .from(jobs)
    .where(and(eq(jobs.project, project), ne(jobs.id, except)));
  return rows.map(({ branch }) => branch);
}
