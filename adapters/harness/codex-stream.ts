import { z } from "zod";
import { codexFailure } from "./codex-failures.ts";
import type { AgentEvent, AgentStream } from "./events.ts";
import { loosely, tokenCount, toolInput } from "./loosely.ts";

const item = z.discriminatedUnion("type", [
  z.object({ type: z.literal("agent_message"), text: z.string() }),
  z.object({
    type: z.literal("command_execution"),
    id: loosely(z.string()),
    command: z.string(),
    aggregated_output: z.string().catch(""),
    status: loosely(z.string()),
  }),
  z.object({
    type: z.literal("file_change"),
    changes: z.array(z.object({ path: z.string() })),
    status: loosely(z.string()),
  }),
  z.object({
    type: z.literal("mcp_tool_call"),
    id: loosely(z.string()),
    server: z.string(),
    tool: z.string(),
    arguments: toolInput,
    result: loosely(z.object({ content: z.array(loosely(z.object({ text: z.string() }))) })),
    error: loosely(z.object({ message: z.string() })),
    status: loosely(z.string()),
  }),
  z.object({ type: z.literal("collab_tool_call"), tool: z.string() }),
  z.object({ type: z.literal("web_search"), query: z.string() }),
  z.object({ type: z.literal("error"), message: z.string() }),
]);
type Item = z.infer<typeof item>;

const usage = z.object({
  input_tokens: tokenCount,
  cached_input_tokens: tokenCount,
  cache_write_input_tokens: tokenCount,
  output_tokens: tokenCount,
});

const line = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.enum(["item.started", "item.completed"]), item }),
  z.object({ type: z.literal("error"), message: z.string() }),
  z.object({ type: z.literal("turn.completed"), usage: loosely(usage) }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

/** Codex does not report its model requests, so each tool call counts as a turn, and so does the end. */
const call = (name: string, input: Record<string, unknown>, id?: string | null): AgentEvent[] => [
  { type: "turn" },
  { type: "tool_call", id, name, input },
];

function started(given: Item): AgentEvent[] {
  if (given.type === "command_execution") return call("Shell", { command: given.command }, given.id);
  if (given.type === "mcp_tool_call")
    return call(`mcp__${given.server}__${given.tool}`, given.arguments, given.id);
  if (given.type === "collab_tool_call")
    return [{ type: "unseen_turns" }, ...call("Subagent", { command: given.tool })];
  if (given.type !== "file_change") return [];
  return call("Edit", { path: given.changes.map(({ path }) => path).join(", ") });
}

function completed(given: Item): AgentEvent[] {
  switch (given.type) {
    case "agent_message":
      return [{ type: "text", text: given.text }];
    case "command_execution":
      return [
        {
          type: "tool_result",
          id: given.id,
          text: given.aggregated_output,
          failed: given.status !== "completed",
        },
      ];
    case "file_change":
      return [{ type: "tool_result", text: "", failed: given.status !== "completed" }];
    case "mcp_tool_call": {
      const text = given.error?.message ?? given.result?.content.map((part) => part?.text).join("\n") ?? "";
      return [{ type: "tool_result", id: given.id, text, failed: given.status !== "completed" }];
    }
    case "collab_tool_call":
      return [];
    case "web_search":
      return call("WebSearch", { query: given.query });
    case "error":
      return [{ type: "notice", text: given.message }];
  }
}

function usageEvent(given: z.infer<typeof usage>): AgentEvent {
  const { cached_input_tokens: cacheRead, cache_write_input_tokens: cacheWrite } = given;
  const input = Math.max(0, given.input_tokens - cacheRead - cacheWrite);
  return {
    type: "usage",
    of: "session",
    tokens: { input, cacheRead, cacheWrite, output: given.output_tokens },
  };
}

function decode(value: unknown): AgentEvent[] {
  const event = line.safeParse(value).data;
  switch (event?.type) {
    case "thread.started":
      return [{ type: "session", id: event.thread_id }];
    case "item.started":
      return started(event.item);
    case "item.completed":
      return completed(event.item);
    case "error": {
      // Any other error that matters comes again as `turn.failed`.
      const cause = /^Reconnecting\.\.\. \d+\/\d+ \((.*)\)$/s.exec(event.message)?.[1];
      return cause ? [{ type: "retry", failure: codexFailure(cause), waitMs: null }] : [];
    }
    case "turn.completed":
      return [
        { type: "turn" },
        ...(event.usage ? [usageEvent(event.usage)] : []),
        { type: "result", outcome: { end: "finished" } },
      ];
    case "turn.failed":
      return [{ type: "result", outcome: codexFailure(event.error.message) }];
    default:
      return [];
  }
}

/** Translates `codex exec --json`. */
export const codexStream = (): AgentStream => ({
  name: "Codex",
  sessionPaths: [".codex/sessions"],
  enforces: { turns: false, cost: false },
  decode,
});
