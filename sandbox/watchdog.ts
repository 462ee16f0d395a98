import { statSync } from "node:fs";
import type { Run } from "./kind.ts";

export interface Deadlines {
  timeoutAt: number;
  silenceMs: number | null;
}

/** Calls `expire` once the run is past a limit, and again each second. Returns the function that ends it. */
export function startWatchdog(
  run: Run,
  { timeoutAt, silenceMs }: Deadlines,
  expire: (end: "timed_out" | "silent") => void,
): () => void {
  // After a restart the files may lag behind a container's output, so silence counts from now at the earliest.
  const watchedSince = Date.now();
  const writtenAt = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  let timer: NodeJS.Timeout;

  function look(): void {
    const heardAt = Math.max(watchedSince, writtenAt(run.stdout), writtenAt(run.stderr));
    const silentAt = heardAt + (silenceMs ?? Number.POSITIVE_INFINITY);
    const leftMs = Math.min(timeoutAt, silentAt) - Date.now();
    timer = setTimeout(look, leftMs > 0 ? Math.min(leftMs, 60_000) : 1000);
    if (leftMs <= 0) expire(timeoutAt <= silentAt ? "timed_out" : "silent");
  }

  look();
  return () => clearTimeout(timer);
}
