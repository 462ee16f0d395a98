/** Somebody who has an account in the factory. */
export interface Member {
  login: string;
  email: string | null;
}

/**
 * Whom news is for, in groups of which none is empty: a card's owner, say, and then the admins. Tell all of the first
 * group, and go on to the next only if none of them can be reached.
 */
export type Audience = Member[][];

/** What a notifier is told of a card's people. It is read anew for each try. */
export interface Addressed {
  /** Null if the card has none, or if that is somebody whom only the tracker knows. */
  owner: Member | null;
  audience: Audience;
  /** The reference of the card's issue, such as `ENG-12`. */
  issue: string | null;
}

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
  /** The reference of the card's issue, such as `ENG-12`. */
  issue?: string | null;
  /** The same id again is the same wait, which may have got its diagnosis since. */
  wait?: { id: number; cause: string; choices: Choice[]; diagnosis: string | null };
  answered?: Answered;
}

/** A job has begun to wait for a person. */
export interface NewWait extends Notice, Addressed {
  /** The same in each try. */
  id: string;
  cause: string;
  choices: Choice[];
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
  at?: number;
  /** What it says has ceased to hold while it waited to be delivered. */
  over?: boolean;
  audience?: Audience;
}

export interface SummaryLine {
  project: string;
  /** Null for what is about no card. */
  card: number | null;
  /** The key of the card's issue, such as `ENG-12`, if that is not simply the card's number. */
  issue?: string;
  title: string;
  detail: string | null;
  url: string;
}

export interface SummaryList<Line = SummaryLine> {
  count: number;
  /** The first few. */
  lines: Line[];
}

/** What the home page shows, from the last summary until now. The same `until` again is the same summary. */
export interface Summary {
  since: number;
  until: number;
  /** The day that it is for, as `2030-01-31`. */
  date: string;
  url: string;
  red: SummaryList;
  /** `owner` is a member's login. */
  waiting: SummaryList<SummaryLine & { owner: string | null }>;
  /** The jobs that were stopped, skipped or discarded. */
  failed: SummaryList;
  merged: SummaryList;
  released: SummaryList;
  /** `text` reads like `at least $1.20`. */
  cost: { knownCostUsd: number; complete: boolean; estimated: boolean; text: string };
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

// Delivery is repeated until it succeeds, and never holds up a job. A refusal's `retryAt` is kept to. One that is
// `permanent` is tried ever more rarely, and given up after three days.

/** Where people are asked. */
export interface Channel {
  /** Shows a job's wait, in place of any earlier one. */
  ask(wait: WaitNotice): Promise<void>;
  /** The job no longer waits for a person. */
  withdraw(jobId: string, answered?: Answered): Promise<void>;
  /** Takes answers until the signal aborts. One process at a time listens, and starts again if this ends. */
  listen?(desk: Desk, signal: AbortSignal): Promise<void>;
}

/** Where people hear of what has happened. */
export interface Notifier {
  notify(ending: Notice & Partial<Addressed>): Promise<void>;
  /** Without it, an urgent report comes to `notify`, with 0 as its card. */
  report?(report: Report): Promise<void>;
  /** Hears of a wait once, and only while nobody has answered it. */
  wait?(wait: NewWait): Promise<void>;
  /** Hears once a day, unless there is nothing to say. */
  summarize?(summary: Summary & { audience: Audience }): Promise<void>;
  /** When that is. By default at `08:00`, on this machine's clock. */
  summaryAt?: { time?: string; timezone?: string };
}

/** One call of a channel or a notifier, kept until it has succeeded. */
export type RecipientCall =
  | { ask: WaitNotice }
  | { withdraw: string; answered?: Answered }
  | { notify: Notice }
  | { report: Report }
  | { wait: WaitNotice }
  | { summary: Summary };
