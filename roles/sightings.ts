import type { SeenCard } from "../core/contracts/exchange.ts";
import { answerable } from "../core/contracts/jobs/job.ts";
import { clipped } from "../core/formats/text.ts";
import { type BoardRow, boardRows } from "../db/board/rows.ts";
import type { Db } from "../db/connect.ts";

const MOST_OPEN = 200;
const MOST_DONE = 50;

export function sightingOf({ id, column, job, answered }: BoardRow): SeenCard {
  const wait = job && !answered ? answerable(job) : null;
  return {
    card: id,
    column,
    live: job !== null && !job.activity.outcome,
    mark: [
      column,
      job?.id,
      job?.gates.proof?.before ?? job?.stage,
      job?.head,
      job?.activity.outcome,
      wait?.id,
    ].join(" "),
    job: job?.id ?? null,
    wait: wait && { id: wait.id, cause: wait.cause, options: wait.options },
  };
}

/** The cards that a role is told of: the open ones, those with a job first, and the latest that are done. */
export async function boardInBrief(
  db: Db,
  project: string,
): Promise<{ lines: string; sightings: SeenCard[] }> {
  const all = (await boardRows(db, project)).filter(({ archived }) => !archived);
  const open = all
    .filter(({ column }) => column !== "done")
    .toSorted((a, b) => Number(!a.job) - Number(!b.job));
  const rows = [
    ...open.slice(0, MOST_OPEN),
    ...all.filter(({ column }) => column === "done").slice(0, MOST_DONE),
  ];
  const lines = rows.map((row) => {
    const { id, title, column, dependsOn, job } = row;
    const options = sightingOf(row).wait?.options.map(({ key }) => key);
    const notes = [
      dependsOn.length > 0 && `depends on ${dependsOn.join(", ")}`,
      job && (job.ending?.message ?? job.activity.sleep?.message ?? `stage ${job.stage}`),
      job?.activity.wait &&
        `waits since ${new Date(job.activity.wait.since).toISOString()}, cause ${job.activity.wait.cause}: ${clipped(job.activity.wait.message, 300)}`,
      options && `options: ${options.join(", ")}`,
    ];
    return [`#${id} [${column}] ${title}`, ...notes.filter(Boolean)].join(" | ").replace(/\s+/g, " ");
  });
  const more = all.length > rows.length ? [`${all.length - rows.length} more cards are left out.`] : [];
  return { lines: [...lines, ...more].join("\n"), sightings: rows.map(sightingOf) };
}
