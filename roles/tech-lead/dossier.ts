import { cardDetail } from "../../actions/views/detail.ts";
import type { SeenCard } from "../../core/contracts/exchange.ts";
import type { JobDetail } from "../../core/contracts/views.ts";
import { marked } from "../../core/formats/spend.ts";
import { clipped } from "../../core/formats/text.ts";
import { pickupHold } from "../../db/board/pickup.ts";
import { boardRows } from "../../db/board/rows.ts";
import type { Db } from "../../db/connect.ts";
import { readArtifact } from "../../db/jobs/artifacts.ts";
import { logTail } from "../../db/jobs/logs.ts";
import { readReports } from "../../db/notices/reports.ts";
import { today } from "../../db/passes/spending.ts";
import { readProject } from "../../db/projects/projects.ts";
import { readThread } from "../../db/thread/entries.ts";
import { quote } from "../script.ts";
import { boardInBrief, sightingOf } from "../sightings.ts";

const TICKET_UNITS = 20_000;
const DIFF_UNITS = 60_000;
const LOG_UNITS = 10_000;
const STEPS = 100;
const ENTRIES = 40;
const ENTRY_UNITS = 2000;

interface Dossier {
  sections: string[];
  sightings: SeenCard[];
}

/** The ends of the last two logs, and of the last three that failed. */
async function logsOf(db: Db, { id, steps }: JobDetail): Promise<string[]> {
  const logged = steps.filter(({ hasLog }) => hasLog);
  const wanted = new Set([
    ...logged.slice(-2),
    ...logged.filter(({ state }) => state === "failed").slice(-3),
  ]);
  const sections = logged
    .filter((step) => wanted.has(step))
    .map(async ({ key }) =>
      quote(`The end of the log of step ${key}`, await logTail(db, id, key, LOG_UNITS)),
    );
  return (await Promise.all(sections)).flat();
}

async function jobSections(db: Db, job: JobDetail): Promise<string[]> {
  const wait = job.wait ?? job.offer;
  const options = wait?.options.map(({ key, label }) => `${key}: ${label}`) ?? [];
  const steps = job.steps
    .slice(-STEPS)
    .map(({ key, startedAt, state, name, summary }) => `${key} ${startedAt} ${state} ${name}: ${summary}`);
  return [
    ...quote(
      "Where it stands",
      wait ? `It waits, with the cause ${wait.cause}:\n${clipped(wait.message, LOG_UNITS)}` : job.status,
    ),
    ...quote("The wait's options", options.join("\n")),
    ...quote("Journal", steps.join("\n")),
    ...quote("Review", job.review ? clipped(JSON.stringify(job.review), LOG_UNITS) : ""),
    ...(await logsOf(db, job)),
    ...quote("Diff", clipped((await readArtifact(db, job.id, "diff"))?.toString() ?? "", DIFF_UNITS)),
  ];
}

/** A card's ticket, and the latest that the team and the agent have said about it. */
export async function talkOfCard(
  db: Db,
  project: string,
  { id, title, body, column }: { id: number; title: string; body: string; column: string },
): Promise<string[]> {
  const said = (await readThread(db, project, id))
    .filter(({ kind }) => kind === "message" || kind === "report" || kind === "question")
    .slice(-ENTRIES)
    .map(({ author, kind, text, details: { place } }) => {
      const who = kind === "message" ? `${author}, of the team` : `The agent's ${kind}`;
      return `${who}${place ? `, on ${place}` : ""}: ${JSON.stringify(clipped(text, ENTRY_UNITS))}`;
    });
  return [
    ...quote(`The ticket of card ${id}, in ${column}`, `# ${title}\n\n${clipped(body, TICKET_UNITS)}`),
    ...quote("Its thread, oldest first", said.join("\n")),
  ];
}

/** A card's ticket, thread, journal, logs and diff. */
export async function cardDossier(db: Db, project: string, id: number): Promise<Dossier> {
  // First, so that a move while the rest is read counts against a proposal.
  const sightings = (await boardRows(db, project, id)).map(sightingOf);
  const { title, body, column, blocked, job } = await cardDetail(
    db,
    await readProject(db, project),
    id,
    undefined,
  );
  const sections = [
    ...(await talkOfCard(db, project, { id, title, body, column })),
    ...quote("What holds it back", blocked ?? ""),
    ...(job ? await jobSections(db, job) : []),
  ];
  return { sections, sightings };
}

export async function projectDossier(db: Db, project: string): Promise<Dossier> {
  const { lines, sightings } = await boardInBrief(db, project);
  const { capUsd, spentUsd, estimated } = await today(db);
  const reports = (await readReports(db)).filter((report) => report.project === project);
  const standing = [
    `It is ${new Date().toISOString()}.`,
    (await pickupHold(db, await readProject(db, project))) ?? "Pickup is running.",
    `All projects have spent ${marked(`$${spentUsd.toFixed(2)}`, estimated)} today, with ${capUsd === null ? "no cap" : `a cap of $${capUsd}`}.`,
    ...reports.map(({ title, message }) => `${title}: ${message}`),
  ];
  return {
    sightings,
    sections: [...quote(`The project ${project}`, standing.join("\n")), ...quote("Its board", lines)],
  };
}
