import { isPolled } from "../adapters/project-ports.ts";
import { explain, Refusal } from "../core/contracts/refusal.ts";
import { redact } from "../core/policy/secrets/secrets.ts";
import { wakeStranded } from "../db/jobs/stranded.ts";
import { finishPoll, type Poll, readPoll, requestPoll } from "../db/providers/polls.ts";
import { readBoard, writeBoard } from "./issues/board-sync.ts";
import type { Site } from "./issues/take-in.ts";
import { findProject, type ProjectRoutines, projectRoutines, warnUnlessGone } from "./project-routines.ts";
import { watchPulls } from "./pull-watch.ts";
import { type Routine, routine } from "./routine.ts";
import type { Services } from "./services.ts";
import { knownSecrets } from "./services.ts";

/** However many webhooks arrive, a project is read at most this much more often than by the clock. */
const URGED_SPEED_UP = 10;
/** A refused token is tried less often, since a server may ban an address that keeps sending one. */
const POLLS_AFTER_REFUSAL = 6;

async function read(site: Site, poll: Poll, urged: boolean): Promise<void> {
  const { tracker, forge } = site;
  // Pull requests come first, so that a merge is known before the issue that was closed with it.
  if (forge.site) await watchPulls(site, forge.site, urged, poll.problem !== null);
  if (tracker.board) {
    await readBoard(site, tracker.board, poll);
    await writeBoard(site, tracker.board);
  }
  if (poll.problem !== null)
    await wakeStranded(site.db, site.project.name, "the tracker and the forge answer again");
}

/** When to try again, and what to tell people meanwhile. */
async function setback(site: Site, error: unknown): Promise<[number, string]> {
  const refusal = error instanceof Refusal ? error : null;
  if (!refusal) site.warn(`Reading ${site.project.name}`, error);
  const polls = refusal?.hints.credential ? POLLS_AFTER_REFUSAL : 1;
  return [
    refusal?.hints.retryAt ?? Date.now() + polls * site.pollMs,
    redact(explain(error), await knownSecrets(site)),
  ];
}

/** One project's routine. It reads when that is due, and in between only writes what cards have done. */
function projectRoutine(services: Services, name: string): Routine {
  const { db, locks, pollMs } = services;
  let lastRead = { at: 0, requests: 0 };

  async function round(): Promise<number> {
    const [project, poll] = [await findProject(db, name), await readPoll(db, name)];
    if (!project) return pollMs;
    if (!poll) return requestPoll(db, name).then(() => 0);
    const site = { ...services, ...services.portsOf(project) };
    const dueAt = Math.max(poll.dueAt.getTime(), lastRead.at + pollMs / URGED_SPEED_UP);
    const due = dueAt <= Date.now();
    try {
      if (due) {
        const urged = poll.requests !== lastRead.requests;
        lastRead = { at: Date.now(), requests: poll.requests };
        await read(site, poll, urged);
        await finishPoll(db, poll, lastRead.at + pollMs, null);
      } else if (site.tracker.board && poll.problem === null) await writeBoard(site, site.tracker.board);
    } catch (error) {
      if (await findProject(db, name)) await finishPoll(db, poll, ...(await setback(site, error)));
    }
    return due ? 0 : dueAt - Date.now();
  }

  const work = async (): Promise<number | undefined> => (await locks.tryHold(`poll ${name}`, round))?.value;
  return routine(pollMs, work, warnUnlessGone(services, name, `Reading ${name}`));
}

/** Keeps up with what people do in trackers and on forges. */
export const createPoller = (services: Services): ProjectRoutines =>
  projectRoutines(
    services,
    (project) => isPolled(services.portsOf, project),
    (name) => projectRoutine(services, name),
  );
