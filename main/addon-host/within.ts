import { Refusal } from "../../core/contracts/refusal.ts";

/** Gives up on an add-on's work after `ms`. It cannot stop that work. */
export async function within<T>(ms: number, work: T | Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    const refusal = new Refusal(
      "unavailable",
      `The add-on did not answer within ${ms / 1000} seconds.`,
      "Check what it connects to.",
    );
    timer = setTimeout(reject, ms, refusal);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
