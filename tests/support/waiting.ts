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
  const deadline = Date.now() + timeoutMs;
  for (let delay = 40; ; delay = Math.min(delay * 1.5, 400)) {
    let failure = new Error(`This never came true: ${look}`);
    try {
      const value = await look();
      if (value) return value;
    } catch (error) {
      if (isMistake(error)) throw error;
      failure = error;
    }
    if (Date.now() > deadline) throw failure;
    await sleep(delay);
  }
}

/** A process that has ended, and only waits to be reaped, is not. */
export const isRunning = (pid) =>
  /^[^Z]/.test(
    spawnSync("ps", ["-o", "stat=", "-p", String(pid)])
      .stdout.toString()
      .trim(),
  );
