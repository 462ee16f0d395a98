import { type Signal, subscribe } from "./changes.ts";

const PAUSE_MS = 100;

export interface Following {
  again(): void;
  stop(): void;
}

/**
 * Reads now, and again after each signal that matters. Reads never overlap, so an old answer cannot replace
 * a newer one, and a burst of signals costs one more read.
 */
export function follow(
  read: (stopped: AbortSignal) => Promise<void>,
  matters: (signal: Signal) => boolean,
): Following {
  const life = new AbortController();
  let reading = false;
  let due = false;

  async function again(): Promise<void> {
    due = true;
    if (reading) return;
    reading = true;
    while (due && !life.signal.aborted) {
      due = false;
      await read(life.signal);
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
    reading = false;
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
