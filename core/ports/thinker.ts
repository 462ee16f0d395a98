import type { Exchange } from "../contracts/exchange.ts";

export interface Brief {
  prompt: string;
  /** The JSON Schema of the answer. */
  answerSchema: Record<string, unknown>;
}

/** The agent's final text, with secrets taken out, or why there is none. A null cost is unknown. */
export type Thought = ({ answer: string } | { problem: string }) & {
  costUsd: number | null;
  estimated?: boolean;
};

export interface Interruptions {
  /** The worker is shutting down. The pass goes on, and the next worker finds it. */
  closing: AbortSignal;
  /** Nobody needs the answer any more. */
  ending: AbortSignal;
}

/** Runs a role's read-only passes, outside the job slots. */
export interface Thinker {
  /** The exchange's present pass. Called again, it attaches to that pass, and asks for no second brief. */
  think(exchange: Exchange, brief: () => Promise<Brief>, signals: Interruptions): Promise<Thought>;
  /** Removes the pass's box, once its thought is stored. */
  forget(exchange: Exchange): Promise<void>;
}
