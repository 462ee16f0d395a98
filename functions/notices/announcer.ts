import type { Job } from "../../core/contracts/jobs/job.ts";
import {
  type Answer,
  consequences,
  needsNote,
  type PersonWait,
  releaseOptions,
} from "../../core/contracts/jobs/wait.ts";
import { cardUrl } from "../../core/formats/links.ts";
import type { Answered, Notice, WaitNotice } from "../../core/ports/channel.ts";
import type { Db } from "../../db/connect.ts";
import { diagnosisOf } from "../../db/exchanges/exchanges.ts";
import { lastAnswer } from "../../db/jobs/answers.ts";
import { pinnedTicket } from "../../db/jobs/jobs.ts";
import { readJob } from "../../db/jobs/journal.ts";
import { readIssue } from "../../db/providers/issues.ts";
import type { WorkerServices } from "../services.ts";

async function waitOf(db: Db, job: Job, { id, cause, options }: PersonWait): Promise<WaitNotice["wait"]> {
  const reply = (await diagnosisOf(db, job.id, id))?.reply;
  const option = options.find(({ key }) => key === reply?.proposal?.input.option);
  const advice =
    option &&
    `It recommends: ${option.label}${reply?.proposal?.input.note ? ", with its note, in the panel" : ""}.`;
  return {
    id,
    cause,
    diagnosis: reply ? [reply.text, reply.why, advice].filter(Boolean).join("\n") : null,
    choices: options.map(({ key, label }) => ({
      key,
      label,
      inPanel: needsNote(cause, key) || releaseOptions.includes(key),
      consequence: consequences[key] ?? null,
    })),
  };
}

async function answeredIn(db: Db, job: Job): Promise<Answered | undefined> {
  const last = await lastAnswer(db, job.id);
  if (last?.state !== "spent") return;
  return { waitId: last.waitId, person: last.person, option: (JSON.parse(last.payload) as Answer).option };
}

async function noticeOf(
  { db, publicUrl }: WorkerServices,
  job: Job,
): Promise<Omit<Notice, "message" | "at">> {
  const { id: jobId, project, card } = job;
  return {
    jobId,
    project,
    card,
    title: (await pinnedTicket(db, jobId)).title,
    url: cardUrl(publicUrl, project, card),
  };
}

/** Shows the job's wait in every channel, or takes it down if the job has none. */
export async function askChannels(services: WorkerServices, jobId: string): Promise<undefined> {
  const { db, channels } = services;
  const job = await readJob(db, jobId);
  if (!job) return;
  const { wait } = job.activity;
  const answered = await answeredIn(db, job);
  const asking = wait && {
    ...(await noticeOf(services, job)),
    issue: (await readIssue(db, job.project, job.card))?.reference,
    message: wait.message,
    at: wait.since,
    answered,
    wait: await waitOf(db, job, wait),
  };
  for (const channel of channels) await (asking ? channel.ask(asking) : channel.withdraw(jobId, answered));
}

export async function notifyOfEnd(services: WorkerServices, jobId: string): Promise<undefined> {
  const job = await readJob(services.db, jobId);
  if (!job?.ending) return;
  const notice = { ...(await noticeOf(services, job)), message: job.ending.message, at: job.updatedAt };
  for (const notifier of services.notifiers) await notifier.notify(notice);
}
