import type { PassEnd, Usage } from "../../core/ports/harness.ts";

/** Why a pass cannot go on. It comes from a CLI's own error events, never from what an agent or a tool said. */
export type Failure = Exclude<PassEnd, { end: "finished" }>;

/** What every agent CLI's output is translated into. */
export type AgentEvent =
  | { type: "session"; id: string }
  /** The model has answered a request. No CLI counts a subagent's against its own limit. */
  | { type: "turn"; subagent?: boolean }
  /** A subagent is at work whose requests the CLI does not report. */
  | { type: "unseen_turns" }
  | { type: "text"; text: string }
  /** `id` pairs a call with its result, where a CLI can have several calls open. */
  | { type: "tool_call"; id?: string | null; name: string; input: Record<string, unknown> }
  | { type: "tool_result"; id?: string | null; text: string; failed: boolean }
  /** A message from the CLI itself, and not from the agent. */
  | { type: "notice"; text: string }
  /** One request's usage, or the total so far of this pass or of the whole session. */
  | ({ type: "usage"; of: "request" | "pass" | "session" } & Partial<Usage>)
  /** A request failed, and the CLI will send it again after `waitMs`, which is null if it does not say. */
  | { type: "retry"; failure: Failure; waitMs: number | null }
  /** The CLI's final event. Without `answer`, the agent's last text is the answer. */
  | { type: "result"; outcome: PassEnd; answer?: string; turns?: number };

/** Translates the output of one run of one CLI. */
export interface AgentStream {
  /** The CLI's name, for people. */
  name: string;
  /** Where the CLI keeps conversations, relative to HOME. */
  sessionPaths: string[];
  /** Whether the CLI stops by itself at these limits. If not, the reader has it stopped. */
  enforces: { turns: boolean; cost: boolean };
  /** Takes one JSON line of standard output. */
  decode(value: unknown): AgentEvent[];
  /** Works out how a CLI ended that exited without a result. Returns null if that cannot be told. */
  endAt?(exitCode: number, lastErrorLines: string[]): PassEnd | null;
  /** True if the CLI's standard error repeats what tools print, so that it is kept out of the log. */
  echoesTools?: boolean;
}
