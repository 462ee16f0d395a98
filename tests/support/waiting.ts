import { setTimeout as sleep } from "node:timers/promises";

/** The first truthy value that `look` gives. The time limit only keeps a broken test from hanging. */
export async function eventually(look, timeoutMs = 90_000) {
  const deadline = Date.now() + timeoutMs;
  for (let delay = 20; ; delay = Math.min(delay * 1.3, 300)) {
    let failure = new Error(`This never came true: ${look}`);
    try {
      const value = await look();
      if (value) return value;
    } catch (error) {
      failure = error;
    }
    if (Date.now() > deadline) throw failure;
    await sleep(delay);
  }
}

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
