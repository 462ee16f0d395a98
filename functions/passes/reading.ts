import type { PassReader } from "../../core/ports/harness.ts";
import type { OutputHooks } from "../boxes/output.ts";

/** How long an agent may take to exit after it has given its result. */
const GRACE_MS = 5000;

export interface PassReading extends Pick<OutputHooks, "stdout" | "entries" | "stderr"> {
  /** The pass has to be ended: it lingers after its result, or its reader's patience has run out. */
  kill: AbortSignal;
  /** Has it ended for a reason from outside. */
  stop(): void;
  /** How many have been read. */
  lines(): number;
  close(): void;
}

/** Feeds a pass's output to its reader. */
export function readingWith(reader: PassReader): PassReading {
  const overdue = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let waitingMs: number | null = null;
  let lines = 0;
  const timed =
    <T>(read: (line: string) => T) =>
    (line: string): T => {
      lines++;
      const shown = read(line);
      const waitMs = reader.concluded() ? GRACE_MS : (reader.patienceMs?.() ?? null);
      if (waitMs !== waitingMs) {
        clearTimeout(timer);
        waitingMs = waitMs;
        if (waitMs !== null) timer = setTimeout(() => overdue.abort(), waitMs);
      }
      return shown;
    };
  return {
    stdout: timed(reader.read.bind(reader)),
    entries: reader.readEntries && timed(reader.readEntries.bind(reader)),
    stderr: reader.readError?.bind(reader),
    kill: overdue.signal,
    stop: () => overdue.abort(),
    lines: () => lines,
    close: () => clearTimeout(timer),
  };
}
