import { explain } from "../core/contracts/refusal.ts";

const REQUEST_MS = 5000;

/** Why a service of ours is not ready, or null if it is. */
export async function healthProblem(name: string, url: string): Promise<string | null> {
  try {
    const response = await fetch(`${url}/healthz`, { signal: AbortSignal.timeout(REQUEST_MS) });
    const text = await response.text();
    return response.ok ? null : text;
  } catch (error) {
    return `The ${name} does not answer (${explain((error instanceof Error && error.cause) || error)}). Its log says why. Jobs go on once it is back.`;
  }
}
