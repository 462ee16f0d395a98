import type { Progress } from "../kind.ts";

const tickMs = 5000;

/** Awaits slow work, and logs its state every few seconds. */
export async function ticking<T>(work: Promise<T>, { log }: Progress, state: () => string): Promise<T> {
  const timer = setInterval(() => log(`  ${state()}\n`), tickMs);
  return work.finally(() => clearInterval(timer));
}
