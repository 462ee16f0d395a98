import type { Job } from "../core/contracts/jobs/job.ts";
import { type Answer, consequences, type PersonWait, releaseOptions } from "../core/contracts/jobs/wait.ts";
import { cardUrl } from "../core/formats/links.ts";
import type { Answered, WaitNotice } from "../core/ports/channel.ts";
import type { Db } from "../db/connect.ts";
import { diagnosisOf } from "../db/exchanges/exchanges.ts";
import { lastAnswer } from "../db/jobs/answers.ts";
import { markAnnounced, unannouncedJobs } from "../db/jobs/jobs.ts";
import type { Services } from "./services.ts";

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
      inPanel: key === "adjust" || releaseOptions.includes(key),
      consequence: consequences[key] ?? null,
    })),
  };
}

async function answeredIn(db: Db, job: Job): Promise<Answered | undefined> {
  const last = await lastAnswer(db, job.id);
  if (last?.state !== "spent") return;
  return { waitId: last.waitId, person: last.person, option: (JSON.parse(last.payload) as Answer).option };
}

/** Tells channels of waits and notifiers of endings. What fails is still unannounced at the next call. */
export async function announceJobs({ db, locks, channels, notifiers, publicUrl }: Services): Promise<void> {
  await locks.tryHold("announce", async () => {
    for (const { state: job, title, news } of await unannouncedJobs(db)) {
      const { id: jobId, project, card, ending } = job;
      const { wait, outcome } = job.activity;
      const about = { jobId, project, card, title, url: cardUrl(publicUrl, project, card) };
      const answered = await answeredIn(db, job);
      const asking = wait && {
        ...about,
        message: wait.message,
        at: wait.since,
        answered,
        wait: await waitOf(db, job, wait),
      };
      for (const channel of channels)
        await (asking ? channel.ask(asking) : channel.withdraw(jobId, answered));
      for (const notifier of outcome && ending ? notifiers : []) {
        await notifier.notify({ ...about, message: ending?.message ?? "", at: job.updatedAt });
      }
      await markAnnounced(db, jobId, news);
    }
  });
}
