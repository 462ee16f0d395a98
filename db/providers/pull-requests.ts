import { and, eq, sql } from "drizzle-orm";
import type { PullRequestDraft } from "../../core/ports/forge.ts";
import type { Db } from "../connect.ts";
import { lockUntilCommit } from "../locks.ts";
import { asStored } from "../storable.ts";
import { pullRequests } from "./tables.ts";

const onBranch = (project: string, branch: string) =>
  and(eq(pullRequests.project, project), eq(pullRequests.branch, branch));

/** Creates the branch's pull request, or rewrites the one that it has. Gives its number. */
export function savePullRequest(db: Db, project: string, draft: PullRequestDraft): Promise<number> {
  const set = asStored({ title: draft.title, body: draft.body, reviewers: draft.reviewers });
  return db.transaction(async (tx) => {
    await lockUntilCommit(tx, `pulls ${project}`);
    const number = sql`(select coalesce(max(number), 0) + 1 from ${pullRequests} where project = ${project})`;
    const [row] = await tx
      .insert(pullRequests)
      .values({ project, number, branch: draft.branch, ...set })
      .onConflictDoUpdate({ target: [pullRequests.project, pullRequests.branch], set })
      .returning({ number: pullRequests.number });
    return row?.number ?? 0;
  });
}

export async function findPullRequest(
  db: Db,
  project: string,
  branch: string,
): Promise<typeof pullRequests.$inferSelect | null> {
  const [row] = await db.select().from(pullRequests).where(onBranch(project, branch));
  return row ?? null;
}

export async function closePullRequest(db: Db, project: string, branch: string): Promise<void> {
  await db.update(pullRequests).set({ closed: true }).where(onBranch(project, branch));
}

export async function addLanding(db: Db, project: string, branch: string, commit: string): Promise<void> {
  const landings = sql`array_append(${pullRequests.landings}, ${commit})`;
  await db.update(pullRequests).set({ landings }).where(onBranch(project, branch));
}
