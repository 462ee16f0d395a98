import type { Refusal } from "../../../core/contracts/refusal.ts";
import { asRefusal } from "./call.ts";
import { type Signal, subscribe } from "./changes.ts";

const PAUSE_MS = 100;
const RETRY_MS = 5000;

interface Reader {
  read(stopped: AbortSignal): Promise<void>;
  refused(refusal: Refusal): void;
  matters(signal: Signal): boolean;
}

export interface Following {
  /** Reads again, and settles once a read that began after this call has ended. */
  again(): Promise<void>;
  stop(): void;
}

/** These errors are not retried, since the answer would be the same. */
export const isFinal = ({ code }: Refusal): boolean => code === "not_found" || code === "invalid";

/**
 * Reads now, and again after each signal that matters. Reads never overlap, so an old answer cannot replace
 * a newer one, and a burst of signals costs one more read.
 */
export function follow({ read, refused, matters }: Reader): Following {
  const life = new AbortController();
  let reading = false;
  const askers: (() => void)[] = [];
  let retry: number | undefined;

  function failed(error: unknown): void {
    if (life.signal.aborted) return;
    const refusal = asRefusal(error);
    refused(refusal);
    // The read is retried, since the notice that caused it will not come again.
    if (!isFinal(refusal)) retry = window.setTimeout(again, RETRY_MS);
  }

  async function serve(): Promise<void> {
    reading = true;
    while (askers.length > 0) {
      const served = askers.splice(0);
      clearTimeout(retry);
      if (!life.signal.aborted) await read(life.signal).catch(failed);
      for (const settle of served) settle();
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
    reading = false;
  }

  function again(): Promise<void> {
    return new Promise((settle) => {
      askers.push(settle);
      if (!reading) serve();
    });
  }

  const unsubscribe = subscribe((signal) => {
    if (signal.topic === "connected" || matters(signal)) again();
  });
  again();
  return {
    again,
    stop() {
      life.abort();
      unsubscribe();
    },
  };
}
