import type { Inngest, InngestFunction } from "inngest";
import { z } from "zod";
import { eventNames } from "../../core/contracts/events.ts";
import type { Driver } from "./driver.ts";
import { runJob } from "./loop.ts";
import type { Steps } from "./port.ts";

export const JOB_DUE = "beeverforge/job.due";
export const JOB_WOKEN = "beeverforge/job.woken";

const namesJob = z.object({ jobId: z.string().regex(/^[0-9a-f]{12}$/) });

export function jobFunction(inngest: Inngest, driver: Driver): InngestFunction.Any {
  return inngest.createFunction(
    { id: "job", name: "Job", triggers: [{ event: JOB_DUE }] },
    ({ event, step, runId }) => {
      const { data } = namesJob.safeParse(event.data);
      if (!data) return "the event names no job";
      const steps: Steps = {
        // Step results are plain JSON, so they come back as they were.
        run: <T>(options: { id: string; name: string }, work: () => Promise<T>) =>
          step.run(options, work) as Promise<T>,
        async waitForWake(options, timeoutMs) {
          const timeout = `${Math.max(1, Math.ceil(timeoutMs / 1000))}s`;
          await step.waitForEvent(options, {
            event: JOB_WOKEN,
            if: `async.data.jobId == "${data.jobId}"`,
            timeout,
          });
        },
      };
      return runJob(driver, steps, data.jobId, runId);
    },
  );
}

/** The public events only make the worker read the board, whoever sent them and whatever they hold. */
export function boardFunction(inngest: Inngest, readBoard: () => Promise<void>): InngestFunction.Any {
  const triggers = eventNames.map((event) => ({ event }));
  return inngest.createFunction({ id: "board", name: "Board", triggers }, ({ step }) =>
    step.run("read board", readBoard),
  );
}

/** Its result is the number of findings. */
export function roundsFunction(inngest: Inngest, round: () => Promise<number>): InngestFunction.Any {
  return inngest.createFunction(
    { id: "rounds", name: "Tech-lead's rounds", triggers: [{ cron: "0 * * * *" }] },
    ({ step }) => step.run("make the round", round),
  );
}
