import type { Work, WorkKind, WorkResult } from "../../core/contracts/work.ts";

/** One try at a row. `tries` counts this one. */
export interface Try<K extends WorkKind = WorkKind> extends Work<K> {
  dueAt: Date;
  /** A notice has asked for it, so it may not be due yet. */
  hurried: boolean;
  /** The process is shutting down. The next one finds the row. */
  closing: AbortSignal;
  /** The row was added again, and will run once more. */
  renewed: AbortSignal;
}

/** Without `againAt` the work is finished, and its row is kept for a day. A handler that gives no outcome leaves no row. */
export interface WorkOutcome<K extends WorkKind = WorkKind> {
  result?: WorkResult<K> | null;
  problem?: string | null;
  /** In epoch milliseconds. */
  againAt?: number;
}

/** How one kind of work is done. */
export interface Handling<K extends WorkKind = WorkKind> {
  /** It may run again after a crash, so it looks before it acts. */
  run(work: Try<K>): Promise<WorkOutcome<K> | undefined>;
  /** The pause after a try that threw or died. A refusal's `retryAt` takes its place. */
  backOffMs(tries: number): number;
  /** How many rows one process runs at once, or that many in each `lane`. Left out, all that are due. */
  limit?: number;
  lane?(key: string): string;
  /** Ends the work at an error that will not pass, or at the last of `tries`. Left out, it is tried for good. */
  giveUp?: { tries: number; with(work: Try<K>, error: unknown): Promise<WorkOutcome<K> | undefined> };
  /** It may take long and heeds no signal, so a process that shuts down does not wait for it. */
  outlastsShutdown?: true;
  /** With a title, it runs as a function of that name on Inngest. Its outcome says whether it passed. */
  title?: string;
}

export type Handlings<Kinds extends WorkKind> = { [K in Kinds]: Handling<K> };

export const doubling =
  (longestMs: number) =>
  (tries: number): number =>
    Math.min(1000 * 2 ** (tries - 1), longestMs);
