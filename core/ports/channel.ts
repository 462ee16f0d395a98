export interface Notice {
  jobId: string;
  project: string;
  card: number;
  title: string;
  message: string;
  at: number;
  /** The card in the panel. */
  url?: string;
}

export interface Choice {
  key: string;
  label: string;
  /** It takes a note or a password, so it can only be a link to the panel. */
  inPanel: boolean;
  /** What cannot be taken back. Ask once more before such an answer. */
  consequence: string | null;
}

/** A job's latest answer, wherever it was given. */
export interface Answered {
  waitId: number;
  person: string;
  option: string;
}

export interface WaitNotice extends Notice {
  /** The same id again is the same wait, which may have got its diagnosis since. */
  wait?: { id: number; cause: string; choices: Choice[]; diagnosis: string | null };
  answered?: Answered;
}

/** What a role has to say without being asked, or that a production is red. The same id again is the same report. */
export interface Report {
  id: number;
  project: string;
  title: string;
  message: string;
  url: string;
  /** A production is red. */
  urgent?: boolean;
}

/** Somebody as a channel knows them. `id` never changes hands, and `name` is only shown. */
export interface ChannelUser {
  id: string;
  name: string;
}

/** A channel's way into the factory. A refusal is fit to show to the user. */
export interface Desk {
  /** Ties a user to the person who got this code from the factory. Gives that person's login. */
  link(user: ChannelUser, code: string): Promise<string>;
  /** Answers as the user's person, with only their rights. No release can be approved this way. */
  answer(user: ChannelUser, answer: { jobId: string; waitId: number; option: string }): Promise<void>;
}

// Delivery is repeated until it succeeds, and never holds up a job. A refusal's `retryAt` is kept to.

/** Where people are asked. */
export interface Channel {
  /** Shows a job's wait, in place of any earlier one. */
  ask(wait: WaitNotice): Promise<void>;
  /** The job no longer waits for a person. */
  withdraw(jobId: string, answered?: Answered): Promise<void>;
  /** Takes answers until the signal aborts. One process at a time listens, and starts again if this ends. */
  listen?(desk: Desk, signal: AbortSignal): Promise<void>;
}

/** Where people hear that a job has ended, and what the roles report. */
export interface Notifier {
  notify(ending: Notice): Promise<void>;
  /** Without it, an urgent report comes to `notify`, with 0 as its card. */
  report?(report: Report): Promise<void>;
}

/** One call of a channel or a notifier, kept until it has succeeded. */
export type RecipientCall =
  { ask: WaitNotice } | { withdraw: string; answered?: Answered } | { notify: Notice } | { report: Report };
