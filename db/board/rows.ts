import { and, asc, type Column, desc, eq, inArray, sql } from "drizzle-orm";
import { answerable, type Job } from "../../core/contracts/jobs/job.ts";
import type { ModelUsage } from "../../core/contracts/spending/gateway.ts";
import type { Db } from "../connect.ts";
import { answers, jobs } from "../jobs/tables.ts";
import { passes } from "../passes/tables.ts";
import { issues } from "../providers/tables.ts";
import type { Card } from "./cards.ts";
import { dependenciesOf, namesOthers } from "./dependencies.ts";
import { cards } from "./tables.ts";

export interface BoardRow
  extends Pick<
    Card,
    "project" | "id" | "title" | "column" | "dependsOn" | "parent" | "owner" | "delivery" | "pull"
  > {
  archived: boolean;
  /** In To do: why its dependencies hold it back. */
  blockedBy: string | null;
  job: Job | null;
  progress: string | null;
  /** What its open pass has used, if that is metered. */
  running: ModelUsage[] | null;
  reference: string | null;
  url: string | null;
  /** What is wrong with its issue. */
  trouble: string | null;
  /** Its wait has an answer that the job has yet to take up. */
  answered: boolean;
}

/** Done has the newest first. */
export const doneAt = sql`case when ${cards.column} = 'done' then ${cards.updatedAt} end`;

/** A project's cards in board order, or some of them. */
export async function boardRows(db: Db, name: string, only?: number | number[]): Promise<BoardRow[]> {
  const { project, id, title, column, parent, owner, delivery } = cards;
  const answeredWaits = sql<number[]>`array(
    select ${answers.waitId} from ${answers} where ${answers.jobId} = ${cards.jobId} and ${answers.state} = 'live')`;
  const among = (card: Column) => (only === undefined ? undefined : inArray(card, [only].flat()));
  // Not a join, for the reason that `dependencies.ts` gives.
  const issueRows = db
    .select({
      card: issues.card,
      reference: issues.reference,
      url: issues.url,
      trouble: sql<string | null>`coalesce(${issues.problem}, ${issues.refused})`,
    })
    .from(issues)
    .where(and(eq(issues.project, name), among(issues.card)));
  const cardRows = db
    .select({
      project,
      id,
      title,
      column,
      namesOthers: namesOthers(name),
      parent,
      owner,
      delivery,
      pull: cards.pull,
      archived: sql<boolean>`${cards.archivedAt} is not null`,
      job: jobs.state,
      progress: jobs.progress,
      running: sql<ModelUsage[] | null>`(
        select ${passes.usage} from ${passes} where ${passes.owner} = ${jobs.id}
        and ${passes.key} = (${jobs.state} -> 'open' ->> 'key')::int and ${passes.plan} ->> 'api' is not null)`,
      answeredWaits,
    })
    .from(cards)
    .leftJoin(jobs, eq(jobs.id, cards.jobId))
    .where(and(eq(project, name), among(id)))
    .orderBy(desc(doneAt), asc(cards.position), asc(id));
  const [rows, found] = await Promise.all([cardRows, issueRows]);
  const issueOf = new Map(found.map(({ card, ...issue }) => [card, issue]));
  const { dependsOn, blockedBy } = await dependenciesOf(db, name, rows);
  return rows.map(({ answeredWaits, namesOthers: _, ...row }) => ({
    ...row,
    ...(issueOf.get(row.id) ?? { reference: null, url: null, trouble: null }),
    dependsOn: dependsOn(row.id),
    blockedBy: row.column === "todo" ? blockedBy(row.id) : null,
    answered: answeredWaits.some((waitId) => waitId === (row.job && answerable(row.job))?.id),
  }));
}
