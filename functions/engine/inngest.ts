import { Inngest } from "inngest";
import { serve } from "inngest/edge";
import { explain } from "../../core/contracts/refusal.ts";
import type { WorkerServices } from "../services.ts";
import type { Runner } from "../work/runner.ts";
import { createDriver } from "./driver.ts";
import {
  boardFunction,
  JOB_DUE,
  JOB_WOKEN,
  jobFunction,
  roundsFunction,
  WAIT_ENDED,
  workEvent,
  workFunction,
} from "./inngest-functions.ts";
import type { Engine } from "./port.ts";
import { isRedResult } from "./story.ts";

const INNGEST_PATH = "/api/inngest";
const REQUEST_MS = 10_000;

export interface InngestSettings {
  baseUrl: string;
  eventKey: string;
  signingKey: string;
  /** Where the Inngest server reaches this worker. */
  workerUrl: string;
}

export function inngestEngine(
  services: WorkerServices,
  settings: InngestSettings,
  runner: Runner,
  round: () => Promise<number>,
): Engine {
  const { baseUrl, eventKey, signingKey, workerUrl } = settings;
  const silent = (): void => {};
  function logError(first: unknown): void {
    const error = first instanceof Object && "err" in first ? first.err : first;
    // A red step is thrown on purpose.
    if (!(error instanceof Error && isRedResult(error.message))) services.warn("Inngest", error);
  }
  const inngest = new Inngest({
    id: "beeverforge",
    baseUrl,
    eventKey,
    signingKey,
    isDev: false,
    aiMetadata: false,
    // A server that hangs must not hold up the sweep.
    fetch: (input, init) =>
      fetch(input, { ...init, signal: init?.signal ?? AbortSignal.timeout(REQUEST_MS) }),
    logger: {
      debug: silent,
      info: silent,
      warn: silent,
      error: logError,
    },
  });
  const driver = createDriver(services);
  const handle = serve({
    client: inngest,
    functions: [
      jobFunction(inngest, driver),
      boardFunction(inngest, services.schedule),
      roundsFunction(inngest, round),
      ...runner.titles.map(([kind, title]) => workFunction(inngest, runner, kind, title)),
    ],
    serveOrigin: workerUrl,
    servePath: INNGEST_PATH,
  });

  let registered = false;
  async function register(): Promise<void> {
    if (registered) return;
    const url = new URL(INNGEST_PATH, workerUrl);
    const response = await handle(new Request(url, { method: "PUT", headers: { host: url.host } }));
    if (!response.ok) throw new Error(`it did not take the worker's functions: ${await response.text()}`);
    registered = true;
  }

  async function send(name: string, data: object): Promise<void> {
    await register();
    await inngest.send({ name, data });
  }

  return {
    async start(job, again) {
      // A server that lost its database takes events, but has no function to run for them.
      if (again) registered = false;
      await send(JOB_DUE, job);
    },
    wake: (job, forPerson) => send(forPerson ? WAIT_ENDED : JOB_WOKEN, job),
    offer: ({ id, kind, project }) => send(workEvent(kind), { workId: id, project }),
    forward: ({ id, name, project }) => send(name, { eventId: id, project }),
    async problem() {
      try {
        const health = await fetch(new URL("/health", baseUrl), { signal: AbortSignal.timeout(REQUEST_MS) });
        await health.body?.cancel();
        if (!health.ok) throw new Error(`its health check answers ${health.status}`);
        await register();
        return null;
      } catch (error) {
        return `Inngest at ${baseUrl} is not ready: ${explain(error)}`;
      }
    },
    handle,
    close: async () => driver.drain(),
  };
}
