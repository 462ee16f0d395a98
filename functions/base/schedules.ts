import { SCHEDULE_KEY } from "../../core/contracts/card.ts";
import { cardPath, schedulesPath } from "../../core/formats/links.ts";
import { dueTime } from "../../core/policy/schedules.ts";
import { lastReading, saveReading } from "../../db/base/readings.ts";
import { cardInTheWay, findRun, noteRun, type ScheduleRun } from "../../db/base/schedule-runs.ts";
import { followManifest, listSchedules } from "../../db/base/schedules.ts";
import { cardFrom } from "../../db/board/cards.ts";
import { createCard } from "../../db/board/creation.ts";
import { dropReports, fileReport, readReports } from "../../db/notices/reports.ts";
import { digest } from "../digest.ts";
import {
  forProject,
  isTransient,
  type ProjectServices,
  problemText,
  type WorkerServices,
} from "../services.ts";
import type { Try } from "../work/kind.ts";
import { isManifestProblem, readBase } from "./branch.ts";

const UNREAD = "schedules unread";
const HELD = "schedule held ";
/** A forge or a tracker that is away for less than this is not worth troubling anybody. */
const PATIENCE_MS = 10 * 60_000;

async function noteUnread(services: ProjectServices, error: unknown): Promise<void> {
  const { db, publicUrl } = services;
  const project = services.project.name;
  const problem = await problemText(services, error);
  if (problem !== (await lastReading(db, project)).problem) await saveReading(db, project, { problem });
  const by = Date.now() - (isManifestProblem(error) ? 0 : PATIENCE_MS);
  if (!(await listSchedules(db, project)).some((it) => dueTime(it, by) !== null)) return;
  await fileReport(db, publicUrl, {
    project,
    key: UNREAD,
    title: "A schedule is overdue, since the manifest cannot be read",
    message: `${problem}\nEach overdue schedule files one card when it can be read again.`,
    path: schedulesPath(project),
  });
}

/** A card that was stopped or skipped waits for nobody, and would keep its schedule silent for good. */
async function reportHeld({ db, publicUrl, project: { name: project } }: ProjectServices): Promise<void> {
  const standing = (await readReports(db)).filter((it) => it.project === project && it.key.startsWith(HELD));
  const over = new Set(standing.map(({ key }) => key));
  for (const { name } of await listSchedules(db, project)) {
    const card = await cardInTheWay(db, project, name);
    const key = `${HELD}${name} ${card}`;
    if (card === null || over.delete(key)) continue;
    await fileReport(db, publicUrl, {
      project,
      key,
      title: `The schedule ${name} is skipped while card ${card} is in Backlog`,
      message: `A schedule has one open card at a time. Archive card ${card} to have the schedule go on at its next time, or move it to To do to try it again.`,
      path: cardPath(project, card),
    });
  }
  if (over.size > 0) await dropReports(db, project, [...over]);
}

/**
 * Fetches, takes over the manifest's schedules and starts those that are due. While the manifest cannot be read, nobody
 * knows which schedules it still has, so their times stay due.
 */
export function readSchedules(services: ProjectServices): Promise<{ branch: string } | { error: unknown }> {
  const { db, locks } = services;
  const project = services.project.name;
  // An older manifest must not be stored after a newer one.
  return locks.hold(`manifest ${project}`, async () => {
    const read = await readBase(services).catch((error: unknown) => ({ error }));
    if ("error" in read) return noteUnread(services, read.error).then(() => read);
    await followManifest(db, project, read.pin.manifest.schedules ?? {}, Date.now());
    await reportHeld(services);
    if ((await lastReading(db, project)).problem !== null) {
      await dropReports(db, project, [UNREAD]);
      await saveReading(db, project, { problem: null });
    }
    return { branch: read.pin.baseBranch };
  });
}

/** Keys are unique across projects, and a tracker may keep only some of a name's characters. */
function keyOf({ project, name, at, person }: ScheduleRun): string {
  const id = digest([project, name, person]).slice(0, 12);
  return `${SCHEDULE_KEY}${name.replace(/[^\w]+/g, "-").slice(0, 40)} ${at.toISOString()} ${id}`;
}

/** Files the card of one run. The tracker knows it by its key, so a second try finds the card of the first. */
export async function fileScheduledCard(worker: WorkerServices, work: Try<"schedule">): Promise<undefined> {
  const { db, publicUrl } = worker;
  const run = await findRun(db, Number(work.key));
  if (!run || run.card !== null || run.skipped !== null) return;
  const { project, name } = run;
  const report = `schedule unfiled ${name}`;
  const schedule = (await listSchedules(db, project)).find((it) => it.name === name);
  try {
    const key = keyOf(run);
    const card = schedule
      ? await createCard(worker, project, (await forProject(worker, project)).tracker, {
          title: schedule.title,
          body: schedule.body,
          column: "todo",
          key,
          owner: run.person ?? undefined,
        })
      : await cardFrom(db, project, key);
    await dropReports(db, project, [report]);
    await noteRun(db, run, card === null ? { skipped: "The schedule was removed." } : { card });
  } catch (error) {
    const problem = await problemText(worker, error);
    await noteRun(db, run, { problem });
    if (!isTransient(error) || Date.now() - run.at.getTime() > PATIENCE_MS)
      await fileReport(db, publicUrl, {
        project,
        key: report,
        title: `The schedule ${name} cannot file its card`,
        message: `${problem}\nIt is tried again by itself.`,
        path: schedulesPath(project),
      });
    throw error;
  }
}
