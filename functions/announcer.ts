import { markAnnounced, unannouncedJobs } from "../db/jobs.ts";
import type { Services } from "./services.ts";

/** Tells channels of waits and notifiers of endings. What fails is still unannounced at the next call. */
export async function announceJobs({ db, locks, channels, notifiers }: Services): Promise<void> {
  await locks.tryHold("announce", async () => {
    for (const { state: job, title, news } of await unannouncedJobs(db)) {
      const about = { jobId: job.id, project: job.project, card: job.card, title };
      const { wait, outcome, ending } = job;
      for (const channel of channels) {
        await (wait
          ? channel.ask({ ...about, message: wait.message, at: wait.since })
          : channel.withdraw(job.id));
      }
      for (const notifier of outcome && ending ? notifiers : []) {
        await notifier.notify({ ...about, message: ending?.message ?? "", at: job.updatedAt });
      }
      await markAnnounced(db, job.id, news);
    }
  });
}
