import { and, desc, eq } from "drizzle-orm";
import type { Deployment } from "../../core/ports/forge.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { badReleases, deployments } from "./tables.ts";

export async function reportDeployment(db: Db, report: typeof deployments.$inferInsert): Promise<void> {
  await db.insert(deployments).values({ ...report, at: new Date() });
  await announce(db, { topic: "deploy", project: report.project });
}

/** What `deploy.reported` has said of an environment, newest first. */
export async function reportedDeployments(
  db: Db,
  project: string,
  environment: string,
): Promise<Deployment[]> {
  const rows = await db
    .select()
    .from(deployments)
    .where(and(eq(deployments.project, project), eq(deployments.environment, environment)))
    .orderBy(desc(deployments.id))
    .limit(50);
  return rows.map(({ commit, status, at }) => ({ commit, status, at: at.getTime() }));
}

export async function judgeRelease(db: Db, project: string, commit: string, good: boolean): Promise<void> {
  if (good)
    await db.delete(badReleases).where(and(eq(badReleases.project, project), eq(badReleases.commit, commit)));
  else await db.insert(badReleases).values({ project, commit }).onConflictDoNothing();
}

export async function badReleaseCommits(db: Db, project: string): Promise<string[]> {
  const rows = await db.select().from(badReleases).where(eq(badReleases.project, project));
  return rows.map(({ commit }) => commit);
}
