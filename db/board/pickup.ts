import { and, asc, count, eq, max, not, sql } from "drizzle-orm";
import type { Project } from "../../core/contracts/projects/project.ts";
import { fixesBase } from "../../core/policy/red-base.ts";
import { dailyCapReached } from "../../core/policy/spending/allowance.ts";
import { heldFix } from "../base/readings.ts";
import type { Db } from "../connect.ts";
import { jobs } from "../jobs/tables.ts";
import { today } from "../passes/spending.ts";
import { readProject } from "../projects/projects.ts";
import { pollProblem } from "../providers/polls.ts";
import { dependenciesOf, namesOthers } from "./dependencies.ts";
import { readPauses } from "./pauses.ts";
import { cards } from "./tables.ts";
import { untilBoardChanges } from "./version.ts";

// The scheduler and the board both ask here, so the board gives the reason that really applies.

/** Why a project starts no new job, if it starts none. */
export async function pickupHold(db: Db, project: Project): Promise<string | null> {
  const [pause] = await readPauses(db, project.name);
  if (pause) {
    const what = pause.project === null ? "pickup for all projects" : "pickup";
    return `${pause.person} has paused ${what}${pause.note ? `: ${pause.note}` : "."}`;
  }
  const problem = await pollProblem(db, project.name);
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

interface Queued {
  id: number;
  blocked: string | null;
  isRevert: boolean;
  isFix: boolean;
}

/** Every round of the scheduler asks about every project, so this must cost next to nothing while a board stands still. */
const resolvedQueue = untilBoardChanges(async (db, project): Promise<Queued[]> => {
  const rows = await db
    .select({ id: cards.id, reverts: cards.reverts, origin: cards.origin, namesOthers: namesOthers(project) })
    .from(cards)
    .where(and(eq(cards.project, project), eq(cards.column, "todo")))
    .orderBy(asc(cards.position), asc(cards.id));
  const { blockedBy } = await dependenciesOf(db, project, rows);
  return rows.map(({ id, reverts, origin }) => ({
    id,
    blocked: blockedBy(id),
    isRevert: reverts !== null,
    isFix: fixesBase({ origin }),
  }));
});

/** To do from the top, each card with what holds it back. */
export async function todoQueue(db: Db, project: string): Promise<Queued[]> {
  const todo = await resolvedQueue(db, project);
  const held = todo.some(({ isFix }) => isFix) ? await heldFix(db, await readProject(db, project)) : null;
  return todo.map((card) =>
    held?.card === card.id ? { ...card, blocked: card.blocked ?? held.reason } : card,
  );
}
