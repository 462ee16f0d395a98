import type { Driver, StepOutput } from "./driver.ts";
import type { Steps } from "./port.ts";
import type { Cursor } from "./story.ts";

/** Inngest allows a run 1,000 steps. A longer job goes on in a fresh run. */
export const MAX_STEPS = 600;

/** One run of a job: the same on every engine. It gives the job's outcome, or why it left the job. */
export async function runJob(driver: Driver, steps: Steps, jobId: string, runId: string): Promise<string> {
  let count = 0;
  const step = (name: string): { id: string; name: string } => ({ id: `${count++}: ${name}`, name });

  const read = (name: string, from: Cursor | null): Promise<StepOutput> =>
    steps.run(step(name), () => driver.read(jobId, runId, name, from));

  let last = await read("take up", null);
  while (last.next.do !== "end") {
    const { next, cursor } = last;
    if (count >= MAX_STEPS) {
      await steps.run(step("hand over"), () =>
        driver.leave(jobId, runId).then(() => ({ ...last, result: "handed over" })),
      );
      return "handed over";
    }
    if (next.do === "wait") await steps.wait(step(next.name), next);
    last = await (next.do === "effect"
      ? steps.run(step(next.name), () => driver.perform(jobId, runId, next, cursor))
      : read(next.do === "wait" ? next.after : next.name, cursor));
  }
  return last.next.name;
}
