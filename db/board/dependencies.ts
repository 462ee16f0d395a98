import { and, asc, eq, type SQL, sql } from "drizzle-orm";
import { type Dependencies, resolveDependencies } from "../../core/policy/board/dependencies.ts";
import { linkCards } from "../../core/policy/board/links.ts";
import type { Db } from "../connect.ts";
import { issues } from "../providers/tables.ts";
import { cards } from "./tables.ts";
import { untilBoardChanges } from "./version.ts";

const linkedIssues = (project: string) => and(eq(issues.project, project), sql`${issues.blockedBy} <> '{}'`);

/** Whether the row of `cards` names or links to anything. It may turn out to be no dependency. */
export const namesOthers = (project: string) =>
  sql<boolean>`${cards.dependsOn} <> '{}' or ${cards.dependsOnIssues} <> '{}'
    or ${cards.id} in (select card from ${issues} where ${linkedIssues(project)})`;

// The tables are read plainly and joined in memory. Until Postgres has statistics on a project's rows, as after an
// import, its plan for such a join reads all of them for each card.

function readCards(db: Db, project: string, which: SQL) {
  const { id, column, dependsOn, dependsOnIssues, parent, merged } = cards;
  const archived = sql<boolean>`${cards.archivedAt} is not null`;
  const reverted = sql<boolean>`${merged} and ${cards.delivery} -> 'revert' ->> 'commit' is not null`;
  return db
    .select({ id, column, dependsOn, dependsOnIssues, parent, merged, reverted, archived })
    .from(cards)
    .where(and(eq(cards.project, project), which))
    .orderBy(asc(id));
}

/** Reads the cards that name others or are a part of one, and those others. The rest hold nothing up, and wait for nothing. */
const readBoard = untilBoardChanges(async (db, project) => {
  const { card, reference, open, blockedBy, closedBlockers } = issues;
  const known = await db
    .select({ card, reference, open, blockedBy, closedBlockers })
    .from(issues)
    .where(eq(issues.project, project));
  const naming = await readCards(db, project, sql`(${namesOthers(project)} or ${cards.parent} is not null)`);
  const linked = linkCards(naming, known);
  const others = naming
    .flatMap(({ id, parent }) => [...(linked.get(id)?.dependsOn ?? []), parent ?? id])
    .filter((id) => !linked.has(id));
  const named = await readCards(db, project, sql`${cards.id} = any(${`{${others}}`}::int[])`);
  const board = linkCards([...naming, ...named], known);
  const todo = naming.flatMap(({ id, column }) => (column === "todo" && board.get(id)) || []);
  return { board, todo, dependencies: resolveDependencies(board) };
});

/** The dependencies of these cards. The board is read only if one of them may have any. */
export const dependenciesOf = async (
  db: Db,
  project: string,
  asked: { namesOthers: boolean }[],
): Promise<Dependencies> =>
  asked.some((card) => card.namesOthers)
    ? (await readBoard(db, project)).dependencies
    : resolveDependencies(new Map());

/** The numbers and references that cards in To do depend on, and that no card has. */
export async function unknownDependencies(db: Db, project: string): Promise<string[]> {
  const { board, todo } = await readBoard(db, project);
  const unknown = todo.flatMap(({ dependsOn, missingIssues }) => [
    ...dependsOn.filter((id) => !board.has(id)).map(String),
    ...missingIssues,
  ]);
  return [...new Set(unknown)];
}

/** The issues without a card that cards in To do are blocked by, and whether each was closed when it was last seen. */
export async function outsideBlockers(
  db: Db,
  project: string,
): Promise<{ card: number; reference: string; closed: boolean }[]> {
  if ((await db.$count(issues, linkedIssues(project))) === 0) return [];
  const { todo } = await readBoard(db, project);
  return todo.flatMap(({ id, outsideBlockers }) => outsideBlockers.map((it) => ({ card: id, ...it })));
}
