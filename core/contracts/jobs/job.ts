import type { Ticket } from "../card.ts";
import type { ReleaseProposal } from "../releases/production.ts";
import type { Effect, Pin, Task } from "./effect.ts";
import type { Change, ForgeView, Proof, Release, Reversal, Review, Validation } from "./evidence.ts";
import type { PersonWait } from "./wait.ts";

export const stageNames = [
  "pick_up",
  "size",
  "plan",
  "floor",
  "implement",
  "validate",
  "review",
  "pull_request",
  "merge",
  "observe",
  "promote",
] as const;
export type StageName = (typeof stageNames)[number];

export const outcomes = ["done", "split", "skipped", "discarded", "stopped"] as const;
export type Outcome = (typeof outcomes)[number];

export interface OpenEffect {
  key: number;
  effect: Effect;
  startedAt: number;
  launched: boolean;
  failures: number;
}

/** Tries used since a person last answered. */
export interface Attempts {
  repair: number;
  reviewRepair: number;
  suppressionRepair: number;
  recovery: number;
  review: number;
  conflict: number;
  outage: number;
  lostCheck: number;
  ciRepair?: number;
  feedback?: number;
  /** Limits in a row that had no reset time, with no turn made in between. */
  limit?: number;
  /** Waits that the tech-lead's rules have ended. */
  retried?: number;
  /** How many repairs had been made when a red gate last had the base merged in. */
  caughtUpAt?: number;
}

export interface Promotion extends Omit<ReleaseProposal, "version"> {
  proposedVersion: string | null;
  /** The person who has asked for the change to be undone. */
  revertedBy?: string;
  /** Sealed, and not yet turned into a tag. */
  approval: { commit: string; version: string | null; person: string; rollback: boolean } | null;
  /** What production should run. `own` is false if a newer release brought the job's commit along. */
  release: (Release & { own: boolean; rollback: boolean; at: number }) | null;
}

/** A wait that ends by itself. */
export interface Sleep {
  cause: "retry" | "usage_limit" | "daily_cap" | "rate_limit" | "ci" | "merge_queue";
  until: number;
  message: string;
  /** What a person may answer meanwhile, although nobody has to. */
  offer?: PersonWait;
}

/** What is known of the checks across the commits of a pull request. */
export interface CiHistory {
  /** When its first commit was pushed, and its latest. */
  firstAt: number;
  since: number;
  seen: string[];
  everRed: string[];
  /** The commit whose red checks had no log. */
  logless: string | null;
}

/** One attempt at a card. It is plain JSON, and follows from the journal alone. A stored one may lack `?` fields. */
export interface Job {
  id: string;
  project: string;
  card: number;
  canSplit: boolean;
  seq: number;
  updatedAt: number;
  /** When a person last answered `resume`, or 0. */
  resumedAt: number;
  stage: StageName;

  /** At most one of these says what the job is doing, in this order. */
  outcome: Outcome | null;
  wait: PersonWait | null;
  sleep: Sleep | null;
  /** `slot`, or the name of a turn. */
  wants: string | null;
  open: OpenEffect | null;
  planned: Effect | null;

  /** Decided, and becomes the outcome after the clean-up. */
  ending: { outcome: Outcome; message: string } | null;
  slot: boolean;
  turn: string | null;
  /** To be done before the stage goes on. */
  repin: boolean;
  resync: "branch" | "base" | null;
  /** Goes in front of the next question. */
  notice: string | null;

  pin: Pin | null;
  /** The base-branch commit that `head` contains. */
  base: string | null;
  head: string | null;
  /** The tip of the job's branch on the forge that `head` has taken in. */
  seenTip: string | null;
  /** The latest commit of a pass, while it is not pushed. It outlasts a merge by hand. */
  unpushed: string | null;
  /** Conflicts that the agent settled without seeing both sides. */
  unmarkedConflicts: string[];
  /** As in `PassResult`, of all its passes. */
  leftOut?: string[];
  forced?: string[];
  staged?: string[];
  ticketHash: string | null;
  criteria: string[];
  plan: string | null;
  /** What people wrote in their answers, for the agent. */
  notes: string[];
  children: Ticket[] | null;
  childCards: number[];
  task: Task;
  /** The task to go back to once a conflict is resolved. */
  interrupted: Task | null;
  /** Why the last try at `task` did not do. */
  setback: string | null;
  attempts: Attempts;
  /** `estimated`: some of `knownUsd` is for a model without a price. */
  spend: { knownUsd: number; complete: boolean; turns: number; estimated?: boolean };
  /** What the budget is counted from, and which size limits a person has waived. */
  allowance: { fromUsd: number; fromTurns: number; anySize: boolean };

  change: Change | null;
  validation: Validation | null;
  review: Review | null;
  forge: ForgeView | null;
  pull: { number: number; url: string | null; head: string; holds: string[] } | null;
  /** Findings of the secret scan that a person has let through. */
  allowedSecrets: string[];
  /** `despite` names the checks that the person has waived. */
  approval: { commit: string; person: string; despite?: string[] } | null;
  /** A person asked for changes, so a person looks at the result. */
  adjustedBy: string | null;
  proof?: Proof;
  /** What a person has said to go on with: a base that is red, or a gate that lacked memory or a host. */
  despite?: { redBase?: boolean; memory?: boolean; network?: boolean };
  /** The gates that gave two results on one commit. */
  flaky?: string[];
  /** A gate that did so on the untouched base. */
  flakyOnBase?: string;
  /** Whether the changed tests fail on the base. It outlasts the factory's own merge of the base. */
  testsOnBase?: { commit: string; fail: boolean | null };
  ci?: CiHistory;
  /** The ids of the feedback that went to the agent, and how many of them still lack a reply. */
  heard?: string[];
  unreplied?: number;
  /** The news of the forge that the job was last woken for, until it has read the forge itself. */
  noticed?: string;
  /** The forge's own merge queue has this commit. */
  enqueued?: { commit: string; until: number };
  /** Why the text, which is newer than the pinned ticket, is not to be trusted. */
  ticketDoubt?: string;
  /** The doubted text that a person was asked about. */
  shownTicket?: { hash: string; accepted: boolean };
  /** The branch that a person was asked to have in place of the job's first base branch. */
  otherBase?: { from: string; to: string; accepted: boolean };
  /** Git undoes this change, and an agent is only needed where that conflicts. */
  reverts?: Reversal;
  /** The base branch just before the merge, if what landed is the job's very tree. */
  landedOn?: string;
  merged: boolean;
  reached: { name: string; confirmed: boolean }[];
  promotion: Promotion;
}

/** A job after its pickup, as the stages see it. */
export type PinnedJob = Job & { pin: Pin; base: string; head: string };

export const isPinned = (job: Job): job is PinnedJob => job.pin !== null;

export const branchOf = (job: Job): string => `beeverforge/${job.card}-${job.id}`;

/** The commit of the job's work that is not on the base branch, if there is any. */
export const unmergedWork = (job: Job): string | null =>
  job.merged ? job.unpushed : job.head === job.base ? null : job.head;

/** What an answer would be for. */
export const answerable = (job: Job): PersonWait | null => job.wait ?? job.sleep?.offer ?? null;

/** What it takes to undo a merged job. */
export const reversalOf = (job: PinnedJob): Reversal => ({
  card: job.card,
  commit: job.head,
  before: job.landedOn ?? null,
});
