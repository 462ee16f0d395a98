export interface ModelKey {
  name: string;
  value: string;
}

/**
 * The keys that passes run on. A name stands for a family: ANTHROPIC_API_KEY, ANTHROPIC_API_KEY_2 and so on.
 * Times are epoch milliseconds. A pause holds for every worker, and across restarts.
 */
export interface TokenPool {
  /** The families' keys that are set, in the families' order. */
  keys(families: readonly string[]): Promise<(ModelKey & { pausedUntil: number | null })[]>;
  /** In the first family that has keys without a pause, the one that has rested longest. Null if there is none. */
  take(families: readonly string[]): Promise<ModelKey | null>;
  /** It never shortens a pause. */
  pause(name: string, until: number): Promise<void>;
}
