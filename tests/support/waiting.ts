import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

const MISTAKES = [TypeError, ReferenceError, SyntaxError, RangeError, URIError];

/** fetch reports a network failure as a TypeError too, with one of these messages. */
const isNetworkFailure = (error) => ["fetch failed", "terminated"].includes(error.message);

const isMistake = (error) => MISTAKES.some((kind) => error instanceof kind) && !isNetworkFailure(error);

/**
 * The first truthy value that `look` gives. If it throws, it is tried again, unless the error is a mistake in the
 * code. The time limit only keeps a broken test from hanging.
 */
export async function eventually(look, timeoutMs = 180_000) {
  const start = Date.now();
  for (;;) {
    let failure = new Error(`This never came true: ${look}`);
    try {
      const value = await look();
      if (value) return value;
    } catch (error) {
      if (isMistake(error)) throw error;
      failure = error;
    }
    const waitedMs = Date.now() - start;
    if (waitedMs >= timeoutMs) throw failure;
    // Dozens of tests look at once. The longer one has waited, the less it takes from the factory that it waits for.
    await sleep(Math.min(40 + waitedMs / 4, 1000));
  }
}

/** A process that has ended, and only waits to be reaped, is not. */
export const isRunning = (pid) =>
  /^[^Z]/.test(
    spawnSync("ps", ["-o", "stat=", "-p", String(pid)])
      .stdout.toString()
      .trim(),
  );
