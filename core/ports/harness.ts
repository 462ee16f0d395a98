import type { BoxSpec, Command } from "../contracts/box.ts";

export type Role = "size" | "plan" | "implement" | "repair" | "adjust" | "conflict" | "review";

export interface PassRequest {
  role: Role;
  prompt: string;
  readOnly: boolean;
  /** The JSON Schema of the answer, for roles that give a verdict. The prompt describes it too. */
  answerSchema: Record<string, unknown> | null;
  maxTurns: number;
  maxCostUsd: number | null;
  /** The one that was found among the harness's `credentials`. */
  credential: { name: string; value: string } | null;
}

export type PassEnd =
  | { end: "finished" }
  /** Crashed, timed out, or was stopped. What it did so far is kept. */
  | { end: "unfinished"; reason: string }
  /** Reached `maxTurns` or `maxCostUsd`. */
  | { end: "over_budget"; reason: string }
  /** The vendor refused the credential, or it has no credit. */
  | { end: "unauthorized"; reason: string }
  /** A usage or rate limit. `resetsAt` is in epoch milliseconds, where the vendor gave a time. */
  | { end: "limited"; reason: string; resetsAt: number | null }
  /** The model's service failed or could not be reached. */
  | { end: "outage"; reason: string };

export type PassReport = PassEnd & {
  /** The agent's final text, or its structured answer as JSON. At most 1 MB. */
  answer: string;
  /** Null when unknown. */
  costUsd: number | null;
  turns: number | null;
};

/** Reads one pass's standard output, in bounded memory. The same lines always give the same results. */
export interface PassReader {
  /** Takes one line without its line break. Returns what people should read for it, if anything. */
  read(line: string): string | null;
  /** True once the agent has given its result, even if its process goes on. */
  concluded(): boolean;
  /** `exitCode` is null if the process was ended from outside. */
  report(exitCode: number | null): PassReport;
}

/** How to run one agent CLI and understand it. It does no I/O itself. */
export interface Harness {
  readonly tools: BoxSpec["tools"];
  /** Names of credentials that it can work with, in order of preference. Empty if it needs none. */
  readonly credentials: readonly string[];
  launch(request: PassRequest): Pick<Command, "argv" | "stdin" | "env">;
  reader(): PassReader;
}

export interface HarnessSettings {
  command: string | null;
  model: string | null;
  modelUrl: string | null;
}
