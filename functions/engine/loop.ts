import type { Driver } from "./driver.ts";
import type { Steps } from "./port.ts";

/** Inngest allows a run 1,000 steps. A longer job goes on in a fresh run. */
export const MAX_STEPS = 600;

/** One run of a job: the same on every engine. It gives the job's outcome, or why it left the job. */
export async function runJob(driver: Driver, steps: Steps, jobId: string, runId: string): Promise<string> {
  let count = 0;
  const step = (name: string): { id: string; name: string } => ({ id: `${count++} ${name}`, name });

  let todo = await steps.run(step("take up"), () => driver.look(jobId, runId, true));
  while (todo.do !== "end") {
    const { name } = todo;
    if (count >= MAX_STEPS) {
      await steps.run(step("hand over"), () => driver.leave(jobId, runId));
      return "handed over";
    }
    if (todo.do === "effect") {
      todo = await steps.run(step(name), () => driver.perform(jobId, runId, name));
    } else {
      await steps.waitForWake(step(name), todo.timeoutMs);
      todo = await steps.run(step("read journal"), () => driver.look(jobId, runId, false));
    }
  }
  return todo.name;
}
