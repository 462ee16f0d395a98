import { isPolled } from "../../adapters/project-ports.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { PollState } from "../../core/contracts/work.ts";
import { wakeStranded } from "../../db/jobs/stranded.ts";
import { findProject } from "../../db/projects/projects.ts";
import { readBoard, writeBoard } from "../issues/board-sync.ts";
import { readLabelledPulls } from "../pulls/labels.ts";
import { watchPulls } from "../pulls/watch.ts";
import type { ProjectServices } from "../services.ts";
import { problemText, type WorkerServices } from "../services.ts";
import type { Try, WorkOutcome } from "../work/kind.ts";

/** However many webhooks arrive, a project is read at most this much more often than by the clock. */
const URGED_SPEED_UP = 10;
/** A refused token is tried less often, since a server may ban an address that keeps sending one. */
const POLLS_AFTER_REFUSAL = 6;

async function read(
  services: ProjectServices,
  last: PollState,
  urged: boolean,
  wasDown: boolean,
): Promise<PollState> {
  const { tracker, forge } = services;
  // Pull requests come first, so that a merge is known before the issue that was closed with it.
  if (forge.site) await watchPulls(services, forge.site, urged, wasDown);
  const state = tracker.board ? await readBoard(services, tracker.board, last) : last;
  if (tracker.board) await writeBoard(services, tracker.board);
  if (forge.site?.existing) await readLabelledPulls(services, forge.site, forge.site.existing);
  if (wasDown)
    await wakeStranded(services.db, services.project.name, "the tracker and the forge answer again");
  return state;
}

/** When to try again, and what to tell people meanwhile. */
async function setback(services: ProjectServices, error: unknown): Promise<WorkOutcome<"poll">> {
  const refusal = error instanceof Refusal ? error : null;
  if (!refusal) services.warn(`Reading ${services.project.name}`, error);
  const polls = refusal?.hints.credential ? POLLS_AFTER_REFUSAL : 1;
  return {
    againAt: refusal?.hints.retryAt ?? Date.now() + polls * services.pollMs,
    problem: await problemText(services, error),
  };
}

/** Reads what people did in the tracker and on the forge. Run before it is due, it only writes what cards have done. */
export async function poll(
  worker: WorkerServices,
  { key, version, problem, ...work }: Try<"poll">,
): Promise<WorkOutcome<"poll"> | undefined> {
  const { db, portsOf, pollMs } = worker;
  const project = await findProject(db, key);
  if (!project || !isPolled(portsOf, project)) return;
  const services = { ...worker, ...portsOf(project) };
  const last = work.result ?? { cursor: null, listedAt: 0, settings: "", readAt: 0, version: 0 };
  const readAt = Date.now();
  const dueAt = Math.max(work.dueAt.getTime(), last.readAt + pollMs / URGED_SPEED_UP);
  try {
    if (dueAt > readAt) {
      if (services.tracker.board && problem === null) await writeBoard(services, services.tracker.board);
      return { result: last, problem, againAt: dueAt };
    }
    const state = await read(services, last, version !== last.version, problem !== null);
    return { result: { ...state, readAt, version }, againAt: readAt + pollMs };
  } catch (error) {
    if (!(await findProject(db, key))) return;
    return { result: { ...last, readAt, version }, ...(await setback(services, error)) };
  }
}
