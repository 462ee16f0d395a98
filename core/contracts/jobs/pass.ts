import type { PassEnd, Session } from "../../ports/harness.ts";
import type { Grant, ModelApi } from "../spending/gateway.ts";

/** What a pass was launched with. It holds whatever is changed in the project meanwhile. */
export interface PassPlan {
  harness: string;
  credential: string | null;
  /** Null if the pass does not go through the gateway. */
  api: ModelApi | null;
  network?: Grant["network"];
  /** For a pass that is not metered: what the daily cap had left, where that was less than the job had. */
  dayLeftUsd?: number;
  /** These five are as in `SavedSession`. */
  task: string;
  prompt: string;
  heard?: number;
  images?: string[];
  place: string;
  resume: Session | null;
}

/**
 * What follows a pass that could not go on, where its `end` does not say: another pass at once, a sleep until
 * the daily cap allows one, or a wait for more memory.
 */
export type FollowUp = "again" | "daily_cap" | "memory";

/** Why the worker stopped a pass. */
export type Halt = Exclude<PassEnd, { end: "finished" }> & { followUp?: FollowUp; noCredit?: boolean };

/** Whom a pass works for: a job, or an exchange with the tech-lead or the product role. */
export interface PassOwner {
  id: string;
  project: string;
  card: number | null;
}
