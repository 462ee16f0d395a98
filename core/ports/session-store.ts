import type { Session } from "./harness.ts";

/** What a job's interrupted pass left, for the next one to go on from. */
export interface SavedSession {
  /** A digest of the task and the agent. A pass with another one starts afresh. */
  task: string;
  /** A digest of what the conversation's prompt said, apart from the thread. */
  prompt: string;
  /** The last entry of the card's thread that the conversation holds. */
  heard?: number;
  /** Digests of the images that the conversation holds. */
  images?: string[];
  session: Session;
  /** The box that it ran in last, and that box's `place`. */
  box: string;
  place: string;
  files: Uint8Array;
}

/** Keeps one for each job. */
export interface SessionStore {
  save(jobId: string, saved: SavedSession): Promise<void>;
  load(jobId: string): Promise<SavedSession | null>;
  drop(jobId: string): Promise<void>;
}
