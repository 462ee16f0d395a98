import { Connection } from "../adapters/box/connection.ts";
import type { Check } from "../core/contracts/projects/check.ts";
import { explain } from "../core/contracts/refusal.ts";
import type { SandboxAddress } from "../core/ports/box-runner.ts";

const REQUEST_MS = 5000;

/** Why a service of ours is not ready, or null if it is. */
export async function healthProblem(name: string, url: string, query = ""): Promise<string | null> {
  try {
    const response = await fetch(`${url}/healthz${query}`, { signal: AbortSignal.timeout(REQUEST_MS) });
    const text = await response.text();
    return response.ok ? null : text;
  } catch (error) {
    return `The ${name} does not answer (${explain((error instanceof Error && error.cause) || error)}). Its log says why. Jobs go on once it is back.`;
  }
}

/** Jobs can run while any one of them answers. */
export const sandboxProblem = (sandboxes: { url: string }[]): Promise<string | null> =>
  Promise.any(
    sandboxes.map(({ url }) =>
      healthProblem("sandbox", url).then((problem) => (problem ? Promise.reject(problem) : null)),
    ),
  ).catch(({ errors }: AggregateError) => errors[0]);

export const sandboxChecks = (sandboxes: SandboxAddress[]): Promise<Check[]> =>
  Promise.all(
    sandboxes.map((sandbox) => {
      const name = `sandbox at ${sandbox.url}`;
      return new Connection(sandbox)
        .json("GET", "/kinds/process/boxes", { signal: AbortSignal.timeout(REQUEST_MS) })
        .then(
          (): Check => ({ name, status: "ok", message: "It answers." }),
          ({ message }: Error): Check => ({
            name,
            status: "failed",
            message,
            remedy:
              "Start it with the workers' token. If it is gone for good, take it out of BEEVERFORGE_SANDBOX_URL.",
          }),
        );
    }),
  );

const WATCH_MS = 10_000;

/** A service that has died tells nobody. This asks it, for all open pages at once, and calls `changed` with news. */
export function watchHealth(name: string, url: string, changed: () => void): () => Promise<string | null> {
  let last: string | null | undefined;
  async function problem(): Promise<string | null> {
    const now = await healthProblem(name, url);
    if (last !== undefined && now !== last) changed();
    last = now;
    return now;
  }
  setInterval(problem, WATCH_MS).unref();
  return problem;
}
