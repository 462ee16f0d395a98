import type { NotedProposal } from "../releases/production.ts";
import type { Via } from "../thread.ts";
import type { Finished } from "./effect.ts";
import type { Release, Reversal } from "./evidence.ts";
import type { Forecast } from "./queue.ts";
import type { StageName } from "./stages.ts";
import type { Answer } from "./wait.ts";

/** Somebody with write access has added to the card's thread, which holds the words. */
export interface Told {
  type: "told";
  /** Null for an edit whose author is not known. */
  person: string | null;
  via: Via;
  what: "message" | "objection" | "edit";
  /** It is a reply on the issue to this wait. It `agrees` if it says yes and nothing else. */
  reply?: { waitId: number; agrees: boolean };
  /** An answer to the open wait is already stored, and comes first. */
  late?: true;
}

/** Something that happened to a job. `key` is the number of the effect's `started` fact. */
export type Happening =
  | { type: "started"; name: string; stage: StageName }
  /** The effect goes on outside any step, and the work queue will follow it and record its result. */
  | { type: "launched"; key: number }
  | ({ type: "finished"; key: number } & Finished)
  | {
      type: "failed";
      key: number;
      reason: string;
      transient: boolean;
      retryAt?: number;
      full?: boolean;
      credential?: boolean;
    }
  /** The effect was to be cut short, and turned out not to have acted. */
  | { type: "abandoned"; key: number }
  | { type: "granted"; resource: string }
  /** The turn that the job wants is taken. */
  | { type: "queued" }
  /** The job, which waits for its turn to merge, has a slot to run its checks on top of this forecast. */
  | { type: "forecast"; on: Forecast }
  /** That forecast no longer holds: a job ahead has failed, left or changed. */
  | { type: "forecast_withdrawn" }
  | { type: "elapsed" }
  /** The daily cap was raised. */
  | { type: "cap_lifted" }
  /** The role that sleeps on a usage limit has a key without a pause. */
  | { type: "key_freed" }
  /** A rule of the tech-lead's ends a wait whose cause may have passed. It authorizes nothing. */
  | { type: "retried"; waitId: number }
  /** Recorded only together with spending its verified seal. */
  | { type: "answered"; answer: Answer }
  | { type: "answer_refused"; person: string; reason: string }
  /** The forge has news for a job at rest. `mark` tells one piece of news from another. */
  | { type: "noticed"; news: string; mark: string }
  | Told
  /** A person takes the work over. */
  | { type: "taken"; person: string }
  | { type: "ticket_doubted"; reason: string }
  /** Another card's release brought this job's commit along. */
  | { type: "carried"; release: Release }
  /** The tags, or what is known of the cards that it would ship, have changed while its release was asked for. */
  | { type: "reproposed"; proposal: NotedProposal }
  /** This newer release has taken the job's own out of production, or has followed its rollback. */
  | { type: "superseded"; release: Release }
  /** The latest release has both the job's change and its revert. `by` names a card or a commit. */
  | { type: "reverted"; by: string }
  /** `reason` is for a stop that came from the tracker. */
  | { type: "stopped"; person: string; reason?: string };

/** `at` is in epoch milliseconds, like every time in the kernel. */
export type Fact = Happening & { at: number };

/** A journal's first entry. */
export interface Creation {
  type: "created";
  at: number;
  id: string;
  project: string;
  card: number;
  /** False for a card that came out of a split. */
  canSplit: boolean;
  /** Its card was filed for a red base branch, so that is no reason to stop. */
  fixesBase?: boolean;
  scheduled?: boolean;
  reverts?: Reversal;
  /** The earlier job whose work this one starts from. */
  continues?: string;
  /** The person's pull request that it looks after. */
  pull?: { number: number; branch: string };
}

/** What a card shows of the moment of a fact, where the fact alone does not tell. It is stored when it happens. */
export interface HistoryEntry {
  /** The job began to stand still for this cause, or with null went on. Either ends the pause before. */
  pause?: { stage: StageName; cause: string; forPerson: boolean } | null;
  /** The label of the option that an answer chose. */
  chosen?: string;
  /** Why it merged: the conditions as they stood just before, and who had approved that commit. */
  atMerge?: {
    commit: string;
    approvedBy: string | null;
    conditions: { name: string; hold: string | null }[];
  };
}

export interface JournalEntry {
  seq: number;
  fact: Creation | Fact;
  history: HistoryEntry | null;
}
