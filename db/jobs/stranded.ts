import { isStranded } from "../../core/policy/merging/pull-news.ts";
import type { Db } from "../connect.ts";
import { recordUnlessAnswered } from "./journal.ts";
import { idleJobs } from "./lists.ts";

/** Has a project's jobs try again the steps that failed because its forge or tracker could not be reached, or refused the token. */
export async function wakeStranded(db: Db, project: string, news: string): Promise<void> {
  for (const { id } of (await idleJobs(db, project)).filter(isStranded))
    await recordUnlessAnswered(db, id, (job) =>
      isStranded(job) ? { type: "noticed", news, mark: "recovered" } : null,
    );
}
