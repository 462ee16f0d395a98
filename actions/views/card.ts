import { type Job, unmergedWork } from "../../core/contracts/jobs/job.ts";
import type { PersonWait } from "../../core/contracts/jobs/wait.ts";
import { asLogin } from "../../core/contracts/people.ts";
import type { Project } from "../../core/contracts/projects/project.ts";
import type { Delivery } from "../../core/contracts/releases/production.ts";
import { isEstimated } from "../../core/contracts/spending/defaults.ts";
import { knownCost } from "../../core/contracts/spending/gateway.ts";
import type { CardView, JobView, WaitView } from "../../core/contracts/views.ts";
import { workingColumn } from "../../core/lifecycle/card-table.ts";
import { next } from "../../core/lifecycle/kernel.ts";
import { endingNow } from "../../core/policy/releases/delivery.ts";
import { shownVersion } from "../../core/policy/releases/versions.ts";
import { heldFix } from "../../db/base/readings.ts";
import { noSuchCard } from "../../db/board/cards.ts";
import { pickupHold } from "../../db/board/pickup.ts";
import { type BoardRow, boardRows } from "../../db/board/rows.ts";
import type { Db } from "../../db/connect.ts";

const LEFT_OVER = "The merge lacks the work of the last pass, which can be downloaded.";

export const iso = (time: number): string => new Date(time).toISOString();

function waitView(job: Job, wait: PersonWait | null | undefined): WaitView | null {
  if (!wait) return null;
  const { id, cause, message, options, commit, since } = wait;
  const proposedVersion = shownVersion(job);
  const prodApprovers = job.pin?.manifest.prod_approvers.map(asLogin) ?? [];
  return { id, cause, message, options, commit, since: iso(since), proposedVersion, prodApprovers };
}

function statusOf(job: Job, answered: boolean, delivery: Delivery | null): string {
  const now = next(job);
  if ("ended" in now) return endingNow(job, delivery) || now.ended;
  if ("wait" in now)
    return answered ? "Answered, and about to go on." : (now.wait.message.split("\n")[0] ?? "");
  if (job.activity.sleep && ["ci", "merge_queue", "pull_request"].includes(job.activity.sleep.cause))
    return job.activity.sleep.message;
  if (job.activity.sleep)
    return `${job.activity.sleep.message}\nIt goes on at ${iso(job.activity.sleep.until)}.`;
  if (job.ending) return `${job.ending.message} Finishing up.`;
  return "pause" in now ? now.pause.message : `Running: ${now.do.name}.`;
}

export function jobView(
  job: Job,
  { progress = null, answered = false, running = null, delivery = null }: Partial<BoardRow> = {},
): JobView {
  const { id, stage, head, spend } = job;
  const knownCostUsd = Math.round((spend.knownUsd + knownCost(running ?? [])) * 1e6) / 1e6;
  const metered = job.open?.effect.kind !== "pass" || running?.every(({ costUsd }) => costUsd !== null);
  return {
    id,
    stage,
    outcome: job.activity.outcome ?? null,
    status: [statusOf(job, answered, delivery), progress, job.merged && job.change.unpushed && LEFT_OVER]
      .filter(Boolean)
      .join(" "),
    head,
    updatedAt: iso(job.updatedAt),
    hasWork: unmergedWork(job) !== null,
    costUsd: spend.complete && metered ? knownCostUsd : null,
    knownCostUsd,
    estimated: isEstimated([spend, ...(running ?? [])]),
    wait: answered ? null : waitView(job, job.activity.wait),
    resting: job.activity.sleep?.cause === "pull_request",
    offer: answered ? null : waitView(job, job.activity.sleep?.offer),
  };
}

async function toViews(db: Db, project: Project, rows: BoardRow[]): Promise<CardView[]> {
  const [fix, hold] = rows.some(({ column }) => column === "todo")
    ? await Promise.all([heldFix(db, project), pickupHold(db, project)])
    : [];
  return rows.map(({ job, progress, answered, running, trouble, pull, blockedBy, ...card }) => ({
    ...card,
    pull: pull && { number: pull.number, url: pull.url, author: pull.author },
    column: job && answered ? workingColumn(job) : card.column,
    blocked:
      trouble ??
      (card.column === "todo" && fix?.card === card.id ? fix.reason : null) ??
      (card.column === "todo" ? (blockedBy ?? hold ?? "It waits for a free slot.") : null),
    job: job && jobView(job, { progress, answered, running, delivery: card.delivery }),
  }));
}

export const boardView = async (db: Db, project: Project, only?: number[]): Promise<CardView[]> =>
  toViews(db, project, await boardRows(db, project.name, only));

export async function cardWithJob(
  db: Db,
  project: Project,
  id: number,
): Promise<{ card: CardView; job: Job | null }> {
  const rows = await boardRows(db, project.name, id);
  const [card] = await toViews(db, project, rows);
  if (!card) throw noSuchCard(project.name, id);
  return { card, job: rows[0]?.job ?? null };
}

export const cardView = async (db: Db, project: Project, id: number): Promise<CardView> =>
  (await cardWithJob(db, project, id)).card;
