import { LRUCache } from "lru-cache";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { PollState } from "../../core/contracts/work.ts";
import type { Issue, IssueBoard } from "../../core/ports/tracker.ts";
import { unknownDependencies } from "../../db/board/dependencies.ts";
import { announce } from "../../db/changes.ts";
import { applyIssue } from "../../db/providers/issue-changes.ts";
import {
  findIssue,
  type IssueRow,
  listIssues,
  readIssue,
  staleIssues,
  updateIssue,
} from "../../db/providers/issues.ts";
import { digest } from "../digest.ts";
import { type ProjectServices, problemText } from "../services.ts";
import { watchBlockers } from "./blockers.ts";
import { showCard } from "./show.ts";
import { isStarting } from "./statuses.ts";
import { differs, isHandedOver, isLabelled, takeIn, withIssue } from "./take-in.ts";

/** Only a list of all open issues shows that one was deleted. */
const POLLS_A_LISTING = 60;
const POLLS_A_RETRY = 6;
/** A change can show up a little later than one that was made after it. */
const OVERLAP_MS = 60_000;

/** ENG-9 comes before ENG-10, so new cards are numbered and placed in the order of their issues. */
const naturally = new Intl.Collator("en", { numeric: true }).compare;

const triedChanges = new LRUCache<string, true>({ max: 10_000 });

/** An issue in trouble waits for its next try, but not with a change that is new, such as an answer. */
function isResting({ project, card, retryAt }: IssueRow, { updatedAt }: Issue): boolean {
  if (!retryAt) return false;
  const change = `${project} ${card} ${updatedAt}`;
  const wasTried = triedChanges.has(change);
  triedChanges.set(change, true);
  return wasTried;
}

/** One issue's trouble stays on its own card. Trouble with the tracker or the token is the whole project's. */
async function guarded(
  services: ProjectServices,
  reference: string,
  work: () => Promise<unknown>,
  { listed, shownState }: { listed?: Issue; shownState?: string } = {},
): Promise<void> {
  const { db, project } = services;
  try {
    await withIssue(services, reference, work);
  } catch (error) {
    if (!(error instanceof Refusal) || error.hints.retryAt) throw error;
    // This throws if it is the tracker that fails.
    if (error.code === "unavailable") await services.tracker.board?.list(Date.now());
    if (listed && !(await findIssue(db, project.name, reference)))
      await applyIssue(db, project.name, { ...listed, body: "" }, null, { row: {} });
    const row = await findIssue(db, project.name, reference);
    if (!row) return;
    const polls = row.problem ? POLLS_A_RETRY : 1;
    const problem = `Its issue could not be kept up. ${await problemText(services, error)}`;
    await updateIssue(db, project.name, row.card, {
      problem,
      shownState,
      retryAt: new Date(Date.now() + polls * services.pollMs),
    });
    await announce(db, { topic: "card", project: project.name, card: row.card, only: [] });
  }
}

/** Takes in what people have done to the project's issues. */
export async function readBoard(
  services: ProjectServices,
  board: IssueBoard,
  last: PollState,
): Promise<PollState> {
  const { db, project, pollMs } = services;
  const { cursor, listedAt } = last;
  const settings = digest(project);
  // Until there is an issue, there is no time to go on from. A tracker may find nothing since the epoch.
  const whole = !cursor || settings !== last.settings || Date.now() - listedAt > POLLS_A_LISTING * pollMs;
  // The question stays the same while nothing changes, so a server can answer "not modified", which is cheap.
  const { issues, latest } = await board.list(whole ? null : (cursor ?? 0) - OVERLAP_MS);
  const rows = new Map((await listIssues(db, project.name)).map((row) => [row.reference, row]));

  let changed = whole;
  for (const issue of issues.sort((a, b) => naturally(a.reference, b.reference))) {
    const row = rows.get(issue.reference);
    rows.delete(issue.reference);
    if (!differs(project, board, issue, row) || (row && isResting(row, issue))) continue;
    changed = true;
    // A list may be out of date, so the issue is read again, unless it is new and asks for nothing.
    const listed = row || isLabelled(issue) || isStarting(project, issue) ? undefined : issue;
    await guarded(services, issue.reference, () => takeIn(services, board, issue.reference, { listed }), {
      listed: issue,
    });
  }
  // After an upgrade the old comments are read at once, so that the next one is known to be new.
  const unread = (row: IssueRow): boolean =>
    Boolean(board.comments) && isHandedOver(row) && !row.commentsAt && !row.retryAt;
  const absent = [...rows.values()]
    .filter((row) => (whole ? row.open : unread(row)))
    .map((row) => row.reference);
  // A card may depend on an issue that was closed before the project was added.
  for (const reference of [...absent, ...(changed ? await unknownDependencies(db, project.name) : [])])
    await guarded(services, reference, () => takeIn(services, board, reference));
  await watchBlockers(services, board);

  const newest = Math.max(cursor ?? 0, latest ?? 0);
  return { ...last, settings, cursor: newest || null, listedAt: whole ? Date.now() : listedAt };
}

/** Shows on the issues what has happened to their cards. */
export async function writeBoard(services: ProjectServices, board: IssueBoard): Promise<void> {
  const { db, project } = services;
  for (const { card, reference, state } of await staleIssues(db, project.name)) {
    async function show(): Promise<void> {
      const retrying = Boolean((await readIssue(db, project.name, card))?.retryAt);
      await showCard(services, board, card, retrying);
      await updateIssue(db, project.name, card, { shownState: state, problem: null, retryAt: null });
      if (retrying) await announce(db, { topic: "card", project: project.name, card, only: [] });
    }
    // After a failure this state waits for the next try. A later one, which may have a question, does not.
    await guarded(services, reference, show, { shownState: state });
  }
}
