import { and, asc, count, eq, max, not, sql } from "drizzle-orm";
import type { Project } from "../../core/contracts/projects/project.ts";
import { blockedBy, type Dependency } from "../../core/policy/board/dependencies.ts";
import { dailyCapReached } from "../../core/policy/spending/allowance.ts";
import type { Db } from "../connect.ts";
import { jobs } from "../jobs/tables.ts";
import { today } from "../passes/spending.ts";
import { readPoll } from "../providers/polls.ts";
import { readPauses } from "./pauses.ts";
import { cards } from "./tables.ts";

// The scheduler and the board both ask here, so the board gives the reason that really applies.

/** Why a project starts no new job, if it starts none. */
export async function pickupHold(db: Db, project: Project): Promise<string | null> {
  const [pause] = await readPauses(db, project.name);
  if (pause) {
    const what = pause.project === null ? "pickup for all projects" : "pickup";
    return `${pause.person} has paused ${what}${pause.note ? `: ${pause.note}` : "."}`;
  }
  const problem = (await readPoll(db, project.name))?.problem;
  if (problem) return `Pickup is paused. ${problem}`;
  const capped = dailyCapReached(await today(db));
  if (capped) return `Pickup is paused. ${capped}`;
  const [live] = await db
    .select({
      pulls: count(sql`case when ${jobs.pullWaiting} then 1 end`),
      limitedUntil: max(jobs.limitedUntil),
    })
    .from(jobs)
    .where(and(eq(jobs.project, project.name), not(jobs.ended)));
  if (live && live.pulls >= project.maxWaitingPullRequests) {
    return `Pickup is paused: ${live.pulls} pull ${live.pulls === 1 ? "request is" : "requests are"} waiting for a person or for CI. Answer one, or allow more: beeverforge project set ${project.name} --max-waiting-pull-requests N`;
  }
  return live?.limitedUntil
    ? `Pickup is paused by a usage limit until ${live.limitedUntil.toISOString()}.`
    : null;
}

/** What `blockedBy` has to know to judge these cards. */
export async function dependenciesOf(
  db: Db,
  project: string,
  waiting: { id: number; dependsOn: number[] }[],
): Promise<Map<number, Dependency>> {
  const first = waiting.flatMap(({ id, dependsOn }) => (dependsOn.length > 0 ? [id, ...dependsOn] : []));
  if (first.length === 0) return new Map();
  // Only what they lead to is read, since that is little of a large board. Nothing behind a merged card matters.
  const rows = await db.execute<Omit<Dependency, "children"> & { parent: number | null }>(sql`
    with recursive reached(id) as (
      select json_array_elements_text(${JSON.stringify(first)}::text::json)::int
      union
      select unnest(card.depends_on || array(select id from ${cards} where project = ${project} and parent = card.id))
      from reached join ${cards} card on card.project = ${project} and card.id = reached.id and not card.merged)
    select id, depends_on as "dependsOn", merged, archived_at is not null as archived, parent from ${cards}
    where project = ${project} and id = any(array(select id from reached))`);
  const board = new Map(rows.map((row): [number, Dependency] => [row.id, { ...row, children: [] }]));
  for (const row of rows) if (row.parent !== null) board.get(row.parent)?.children.push(row.id);
  return board;
}

/** To do from the top, each card with the dependency that holds it back. */
export async function todoQueue(
  db: Db,
  project: string,
): Promise<{ id: number; blocked: string | null; isRevert: boolean }[]> {
  const todo = await db
    .select({ id: cards.id, dependsOn: cards.dependsOn, reverts: cards.reverts })
    .from(cards)
    .where(and(eq(cards.project, project), eq(cards.column, "todo")))
    .orderBy(asc(cards.position), asc(cards.id));
  const board = await dependenciesOf(db, project, todo);
  return todo.map(({ id, reverts }) => ({ id, blocked: blockedBy(board, id), isRevert: reverts !== null }));
}

/** The numbers that cards in To do depend on, and that no card has. */
export async function unknownDependencies(db: Db, project: string): Promise<number[]> {
  const rows = await db.execute<{ id: number }>(sql`
    select unnest(${cards.dependsOn}) as id from ${cards} where ${cards.project} = ${project} and ${cards.column} = 'todo'
    except select ${cards.id} from ${cards} where ${cards.project} = ${project}`);
  return rows.map(({ id }) => id);
}
