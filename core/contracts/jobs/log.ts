import { z } from "zod";

/**
 * `output` is whatever a program printed. `message`, `call`, `result` and `failure` (a failed call's result)
 * are the agent's doings, `notice` and `error` are its CLI's words, and only `cut` is the factory's own.
 */
export const logKinds = ["output", "message", "call", "result", "failure", "notice", "error", "cut"] as const;
export type LogKind = (typeof logKinds)[number];

/** What a line of a log is. `call` is the same on a tool call and on its result, if the CLI tells. */
export interface LogTag {
  kind: LogKind;
  call?: string;
}

export interface TaggedText extends LogTag {
  text: string;
}

/** Adjacent lines of one kind, from one step. */
export const logEntrySchema = z.object({
  key: z.int(),
  name: z.string(),
  kind: z.enum(logKinds),
  call: z.string().optional(),
  text: z.string(),
});
export type LogEntry = z.infer<typeof logEntrySchema>;

/** The chunks with the ids `from` to `to`. `units` is the length of their text, and `lastKey` their last step. */
export const logPartSchema = z.object({ from: z.int(), to: z.int(), units: z.int(), lastKey: z.int() });
export type LogPart = z.infer<typeof logPartSchema>;
