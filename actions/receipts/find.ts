import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "../../core/contracts/jobs/job.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Occasion } from "../../core/receipts/occasion.ts";
import { readCard } from "../../db/board/cards.ts";
import type { Db } from "../../db/connect.ts";
import { liveAnswers } from "../../db/jobs/answers.ts";
import { jobsOfCard } from "../../db/jobs/lists.ts";
import { madeTags } from "../../db/receipts/occasions.ts";
import { deliveringJobs } from "../../db/releases/approvals.ts";
import { latestRollbacks } from "../../db/releases/rollbacks.ts";

const TAGS_NAMED = 5;
const PATIENCE_MS = 20_000;
const POLL_MS = 200;

/** A merge or a tag is approved, and shows in the repository, a moment before it is recorded. Who asks then waits for that. */
async function onceRecorded<T>(isUnderWay: () => Promise<boolean>, find: () => Promise<T>): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(POLL_MS)) {
    const mayCome = Date.now() < deadline && (await isUnderWay());
    const found = await find();
    if (found || !mayCome) return found;
  }
}

/** Read the job again after this, since it may take its answer up at any moment. */
const isAnswered = async (db: Db, { id }: Job): Promise<boolean> => (await liveAnswers(db, id)).length > 0;

export async function findMerge(
  db: Db,
  project: string,
  card: number,
  job: string | undefined,
): Promise<Occasion> {
  await readCard(db, project, card);
  const jobs = (): Promise<Job[]> => jobsOfCard(db, project, card);
  async function isMerging(): Promise<boolean> {
    const [latest] = await jobs();
    if (latest?.stage !== "merge") return false;
    if (await isAnswered(db, latest)) return true;
    const [now] = await jobs();
    return Boolean(now?.activity.effect ?? now?.activity.wants);
  }
  const found = await onceRecorded(isMerging, async () =>
    (await jobs()).find(({ id, merged }) => merged && (job === undefined || id === job)),
  );
  if (found) return { merge: found.id };
  throw new Refusal(
    "not_found",
    job === undefined
      ? `Card ${card} has not been merged, so it has no receipt.`
      : `Card ${card} has had no job ${job} that merged.`,
    `See where it stands with: beeverforge card show ${project} ${card}`,
  );
}

async function isTagging(db: Db, project: string): Promise<boolean> {
  for (const { job } of await deliveringJobs(db, project)) if (await isAnswered(db, job)) return true;
  if ((await deliveringJobs(db, project)).some(({ job }) => job.promotion.approval && !job.activity.wait))
    return true;
  return (await latestRollbacks(db, project, 1)).some(({ result }) => result === null);
}

export async function findRelease(db: Db, project: string, typed: string): Promise<Occasion> {
  const wanted = typed.replace(/^refs\/tags\//, "");
  const found = await onceRecorded(
    () => isTagging(db, project),
    async () => (await madeTags(db, project)).find(({ tag }) => tag === wanted),
  );
  if (found) return found.occasion;
  const latest = (await madeTags(db, project)).slice(0, TAGS_NAMED).map(({ tag }) => tag);
  throw new Refusal(
    "not_found",
    `The factory has made no release ${typed} of ${project}. A tag that a person made has no receipt.`,
    latest.length > 0 ? `Its latest releases are ${latest.join(", ")}.` : "Approve a card's release first.",
  );
}
