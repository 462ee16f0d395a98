export interface Notice {
  jobId: string;
  project: string;
  card: number;
  title: string;
  message: string;
  at: number;
}

// Delivery is repeated until it succeeds, and never holds up a job.

/** Where people are asked. They answer through the `answer` action. */
export interface Channel {
  /** Shows a job's wait, in place of any earlier one. */
  ask(wait: Notice): Promise<void>;
  /** The job no longer waits for a person. */
  withdraw(jobId: string): Promise<void>;
}

/** Where people hear that a job has ended. */
export interface Notifier {
  notify(ending: Notice): Promise<void>;
}
