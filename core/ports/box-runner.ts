import type { BoxSpec } from "../contracts/boxes/box.ts";

/** A running sandbox service. */
export interface SandboxAddress {
  url: string;
  token: string;
}

/**
 * Decides on which machine each box runs, and may start and stop machines for that. Every method may be repeated,
 * also by another worker. An outage is an `unavailable` refusal.
 */
export interface BoxRunner {
  /** A sandbox that is ready for this box. The same id gets the same sandbox until it is released. */
  acquire(box: BoxSpec): Promise<SandboxAddress>;
  /** Null if the box was never acquired, was released, or is gone with its machine. */
  find(boxId: string): Promise<SandboxAddress | null>;
  /** The box has been removed from its sandbox. */
  release(boxId: string): Promise<void>;
  /** The ids that are acquired and not released. */
  list(): Promise<string[]>;
}
