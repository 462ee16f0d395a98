import { setTimeout as sleep } from "node:timers/promises";

const IDLE_MS = 250;

/**
 * Runs `step` again and again beside a pass, until it is `done`. After `idle` or an error there is a short
 * pause. Gives the function that ends it, which waits for the step under way.
 */
export function repeating(
  step: (signal: AbortSignal) => Promise<"done" | "idle" | undefined>,
  onError: (error: unknown) => void,
): () => Promise<void> {
  const ending = new AbortController();
  const { signal } = ending;
  const loop = async (): Promise<void> => {
    while (!signal.aborted) {
      const next = await step(signal).catch((error) => {
        if (!signal.aborted) onError(error);
        return "idle";
      });
      if (next === "done") return;
      if (next === "idle") await sleep(IDLE_MS, null, { signal }).catch(() => {});
    }
  };
  const ended = loop();
  return () => {
    ending.abort();
    return ended;
  };
}
