import type { Ticket } from "./card.ts";
import type { Effect, Pin, Task } from "./effect.ts";
import type { Change, ForgeView, Release, Review, Validation } from "./evidence.ts";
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
}

export interface Promotion {
  proposedVersion: string | null;
  /** Sealed, and not yet turned into a tag. */
  approval: { commit: string; version: string | null; person: string; rollback: boolean } | null;
  /** What production should run. `own` is false if a newer release brought the job's commit along. */
  release: (Release & { own: boolean; rollback: boolean; at: number }) | null;
}

/** One attempt at a card. It is plain JSON, and follows from the journal alone. */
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
  sleep: { cause: "retry" | "usage_limit"; until: number; message: string } | null;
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
  spend: { knownUsd: number; complete: boolean; turns: number };
  /** What the budget is counted from, and which size limits a person has waived. */
  allowance: { fromUsd: number; fromTurns: number; anySize: boolean };

  change: Change | null;
  validation: Validation | null;
  review: Review | null;
  forge: ForgeView | null;
  pull: { number: number; url: string | null; head: string; holds: string[] } | null;
  /** Findings of the secret scan that a person has let through. */
  allowedSecrets: string[];
  approval: { commit: string; person: string } | null;
  /** A person asked for changes, so a person looks at the result. */
  adjustedBy: string | null;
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
