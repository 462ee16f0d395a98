import type { OpenWork } from "../../db/work/queue.ts";
import type { StepOutput } from "./driver.ts";

/** All that an event says of a job. It carries no authority: a run reads everything else from Postgres. */
export interface JobRef {
  jobId: string;
  project: string;
  card: number;
}

/** What one run of the loop needs from its engine. `id` is unique in the run, and `name` is for people. */
export interface Steps {
  run(step: { id: string; name: string }, work: () => Promise<StepOutput>): Promise<StepOutput>;
  /** Ends at the job's next wake-up, or after `timeoutMs`. It may miss a wake-up. */
  wait(step: { id: string; name: string }, terms: { forPerson: boolean; timeoutMs: number }): Promise<void>;
}

/** Runs the loop for jobs. Anything asked of it may get lost or happen twice. */
export interface Engine {
  /** `again` says that an earlier request for this job came to nothing. */
  start(job: JobRef, again: boolean): Promise<void>;
  /** `forPerson` says which of the two kinds of wait the run is in. */
  wake(job: JobRef, forPerson: boolean): Promise<void>;
  /** Asks for a run of the function that does this work. Without it, the runner does all work by itself. */
  offer?(work: OpenWork): Promise<void>;
  /** Passes on an event that the catalog has recorded. */
  forward(event: { id: number; name: string; project: string }): Promise<void>;
  /** Why it cannot run jobs now, or null. */
  problem(): Promise<string | null>;
  /** Serves the engine's calls to the worker, if it makes any. */
  handle?(request: Request): Promise<Response>;
  close(): Promise<void>;
}
