import { randomUUID } from "node:crypto";
import { dismissAll } from "../../db/jobs/runs.ts";
import type { WorkerServices } from "../services.ts";
import { routine } from "../work/routine.ts";
import { createDriver } from "./driver.ts";
import { runJob } from "./loop.ts";
import type { Engine, Steps } from "./port.ts";

const HOUR_MS = 60 * 60_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs the loop in the worker's own process, for one machine. Its runs die with it, and are replaced. */
export async function inProcessEngine(
  services: WorkerServices,
  round: () => Promise<number>,
): Promise<Engine> {
  await dismissAll(services.db);
  const driver = createDriver(services);
  const sleepers = new Map<string, () => void>();
  let closed = false;
  const rounds = routine(
    HOUR_MS,
    async () => void (await round()),
    (error) => services.warn("The round", error),
  );

  const stepsOf = (jobId: string): Steps => ({
    run: (_, work) => (closed ? new Promise(() => {}) : work()),
    wait: (_, { timeoutMs }) =>
      new Promise((resolve) => {
        const timer = setTimeout(wake, Math.min(timeoutMs, LONGEST_TIMER_MS)).unref();
        function wake(): void {
          clearTimeout(timer);
          if (sleepers.get(jobId) === wake) sleepers.delete(jobId);
          resolve();
        }
        sleepers.set(jobId, wake);
      }),
  });

  return {
    async start({ jobId }) {
      runJob(driver, stepsOf(jobId), jobId, randomUUID()).catch((error) =>
        services.warn(`Job ${jobId}`, error),
      );
    },
    wake: async ({ jobId }) => sleepers.get(jobId)?.(),
    // The catalog has acted on the event, and there is no dashboard to show it in.
    forward: async () => {},
    problem: async () => null,
    async close() {
      closed = true;
      await Promise.all([rounds.close(), driver.drain()]);
    },
  };
}
