import { type Inngest, type InngestFunction, NonRetriableError, StepError } from "inngest";
import { z } from "zod";
import { eventNames } from "../../core/contracts/events.ts";
import type { WorkKind } from "../../core/contracts/work.ts";
import type { Runner } from "../work/runner.ts";
import type { Driver } from "./driver.ts";
import { runJob } from "./loop.ts";
import type { Steps } from "./port.ts";
import { isRedResult } from "./story.ts";

export const JOB_DUE = "beeverforge/job.due";
export const JOB_WOKEN = "beeverforge/job.woken";

/** Somebody answered, or something else has settled what the job had asked. */
export const WAIT_ENDED = "beeverforge/wait.ended";
export const workEvent = (kind: WorkKind): string => `beeverforge/${kind}.due`;

/** The dashboard shows a step as red only if it throws. The error has no stack, which would name this machine's paths. */
const red = (result: string, cause?: string): Error =>
  Object.assign(new NonRetriableError(result, { cause }), { stack: "" });

const namesJob = z.object({ jobId: z.string().regex(/^[0-9a-f]{12}$/) });

export function jobFunction(inngest: Inngest, driver: Driver): InngestFunction.Any {
  return inngest.createFunction(
    { id: "job", name: "Job", triggers: [{ event: JOB_DUE }] },
    ({ event, step, runId }) => {
      const { data } = namesJob.safeParse(event.data);
      if (!data) return "the event names no job";
      const steps: Steps = {
        run: (options, work) =>
          step
            .run(options, async () => {
              const output = await work();
              if (isRedResult(output.result)) throw red(output.result, JSON.stringify(output));
              return output;
            })
            .catch((error: unknown) => {
              // A red step is part of the story, and the job goes on from its output.
              if (error instanceof StepError && isRedResult(error.message))
                return JSON.parse(String(error.cause));
              throw error;
            }),
        async wait(options, { forPerson, timeoutMs }) {
          const timeout = `${Math.max(1, Math.ceil(timeoutMs / 1000))}s`;
          await step.waitForEvent(options, {
            event: forPerson ? WAIT_ENDED : JOB_WOKEN,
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
    step.run("read board", () => readBoard().then(() => "read")),
  );
}

/** Its result is the number of findings. */
export function roundsFunction(inngest: Inngest, round: () => Promise<number>): InngestFunction.Any {
  return inngest.createFunction(
    { id: "rounds", name: "Tech-lead's rounds", triggers: [{ cron: "0 * * * *" }] },
    ({ step }) => step.run("make the round", round),
  );
}

/** Does one row of the work queue. The event only names the row, so a forged one starts nothing that was not asked for. */
export function workFunction(
  inngest: Inngest,
  runner: Runner,
  kind: WorkKind,
  name: string,
): InngestFunction.Any {
  return inngest.createFunction(
    { id: kind.replace("_", "-"), name, triggers: [{ event: workEvent(kind) }] },
    ({ event, step }) => {
      const { data } = z.object({ workId: z.int() }).safeParse(event.data);
      if (!data) return "the event names no work";
      return step.run(name, async () => {
        const verdict = await runner.finish(kind, data.workId);
        if (verdict === "failed") throw red(verdict);
        return verdict ?? "there is no such work";
      });
    },
  );
}
