import { statSync } from "node:fs";
import type { Run } from "./kind.ts";

interface Deadlines {
  timeoutAt: number;
  silenceMs: number | null;
}

/** Calls `expire` when the run passes a time limit. Returns a function that cancels the watch. */
export function startWatchdog(
  run: Run,
  { timeoutAt, silenceMs }: Deadlines,
  expire: (end: "timed_out" | "silent") => void,
): () => void {
  // After a restart the files may lag behind a container's output, so silence counts from now at the earliest.
  const watchedSince = Date.now();
  const writtenAt = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  let timer: NodeJS.Timeout | undefined;

  function look(): void {
    const heardAt = Math.max(watchedSince, writtenAt(run.stdout), writtenAt(run.stderr));
    const silentAt = heardAt + (silenceMs ?? Number.POSITIVE_INFINITY);
    const leftMs = Math.min(timeoutAt, silentAt) - Date.now();
    // Timers stand still while a laptop sleeps, so the clock is read at least once a minute.
    if (leftMs > 0) timer = setTimeout(look, Math.min(leftMs, 60_000));
    else expire(timeoutAt <= silentAt ? "timed_out" : "silent");
  }

  look();
  return () => clearTimeout(timer);
}
