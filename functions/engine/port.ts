/** All that an event says of a job. It carries no authority: a run reads everything else from Postgres. */
export interface JobRef {
  jobId: string;
  project: string;
  card: number;
}

/** What one run of the loop needs from its engine. `id` is unique in the run, and `name` is for people. */
export interface Steps {
  run<T>(step: { id: string; name: string }, work: () => Promise<T>): Promise<T>;
  /** Ends at the job's next wake-up, or after `timeoutMs`. It may miss a wake-up. */
  waitForWake(step: { id: string; name: string }, timeoutMs: number): Promise<void>;
}

/** Runs the loop for jobs. Anything asked of it may get lost or happen twice. */
export interface Engine {
  /** `again` says that an earlier request for this job came to nothing. */
  start(job: JobRef, again: boolean): Promise<void>;
  wake(job: JobRef): Promise<void>;
  /** Passes on an event that the catalog has recorded. */
  forward(event: { id: number; name: string; project: string }): Promise<void>;
  /** Why it cannot run jobs now, or null. */
  problem(): Promise<string | null>;
  /** Serves the engine's calls to the worker, if it makes any. */
  handle?(request: Request): Promise<Response>;
  close(): Promise<void>;
}
