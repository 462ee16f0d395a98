import { z } from "zod";
import type { PassEnd } from "../../core/ports/harness.ts";
import type { AgentEvent, AgentStream, Failure } from "./events.ts";
import { failedRequest, failure } from "./failures.ts";
import { loosely, tokenCount, toolInput } from "./loosely.ts";

const textBlock = z.object({ type: z.literal("text"), text: z.string() });

const block = z.discriminatedUnion("type", [
  textBlock,
  z.object({ type: z.literal("tool_use"), id: loosely(z.string()), name: z.string(), input: toolInput }),
  z.object({
    type: z.literal("tool_result"),
    tool_use_id: loosely(z.string()),
    is_error: loosely(z.boolean()),
    content: loosely(z.union([z.string(), z.array(loosely(textBlock))])),
  }),
]);

const message = z.object({ id: loosely(z.string()), content: z.array(loosely(block)).catch([]) });

const system = z.object({
  type: z.literal("system"),
  subtype: z.string(),
  session_id: loosely(z.string()),
  model: loosely(z.string()),
  error: loosely(z.string()),
  error_status: loosely(z.number()),
  retry_delay_ms: loosely(z.number()),
});

const result = z.object({
  type: z.literal("result"),
  is_error: z.boolean(),
  subtype: loosely(z.string()),
  terminal_reason: loosely(z.string()),
  api_error_status: loosely(z.number()),
  result: loosely(z.string()),
  errors: z.array(z.string()).catch([]),
  structured_output: z.unknown().optional(),
  total_cost_usd: loosely(z.number().nonnegative()),
  num_turns: loosely(z.int().nonnegative()),
  usage: loosely(
    z.object({
      input_tokens: tokenCount,
      cache_read_input_tokens: tokenCount,
      cache_creation_input_tokens: tokenCount,
      output_tokens: tokenCount,
    }),
  ),
});

const line = z.discriminatedUnion("type", [
  system,
  z.object({
    type: z.literal("assistant"),
    message,
    error: loosely(z.string()),
    parent_tool_use_id: loosely(z.string()),
  }),
  z.object({ type: z.literal("user"), message }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({ status: z.string(), resetsAt: loosely(z.number().positive()) }),
  }),
  result,
]);

/** Maps the CLI's name for a failed request to how the pass ends. */
const errorEnds: Record<string, Failure["end"]> = {
  authentication_failed: "unauthorized",
  billing_error: "unauthorized",
  rate_limit: "limited",
  server_error: "outage",
  overloaded: "outage",
};

const overBudget = ["error_max_turns", "error_max_budget_usd"];

function blockEvents(given: z.infer<typeof block> | null): AgentEvent[] {
  if (given === null) return [];
  if (given.type === "text") return [given];
  if (given.type === "tool_use") return [{ ...given, type: "tool_call" }];
  const { content, is_error, tool_use_id: id } = given;
  const text = typeof content === "string" ? content : (content ?? []).map((part) => part?.text).join("\n");
  return [{ type: "tool_result", id, text, failed: is_error ?? false }];
}

function usageEvents({ total_cost_usd: costUsd, usage }: z.infer<typeof result>): AgentEvent[] {
  const tokens = usage && {
    input: usage.input_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
    output: usage.output_tokens,
  };
  return [
    { type: "usage", of: "session", costUsd },
    { type: "usage", of: "pass", tokens },
  ];
}

/** Translates `--output-format stream-json`. */
export function claudeCodeStream(): AgentStream {
  let lastError: string | null = null;
  let resetsAt: number | null = null;
  /** By the call that started a subagent, or by null for the main agent. */
  const lastMessageIds = new Map<string | null, string | null>();

  function failed(status: number | null, reason: string): Failure {
    const byStatus = status === null ? "unfinished" : failedRequest(status, reason).end;
    const byName = errorEnds[lastError ?? ""] ?? "unfinished";
    return failure(
      byStatus === "unfinished" || byName === "unauthorized" ? byName : byStatus,
      reason,
      resetsAt,
    );
  }

  function systemEvents(event: z.infer<typeof system>): AgentEvent[] {
    const { subtype, session_id: id, model, error_status: status } = event;
    if (subtype === "init" && id)
      return [
        { type: "session", id },
        { type: "notice", text: `Model: ${model}` },
      ];
    if (subtype !== "api_retry") return [];
    // No status means that the service never answered.
    lastError = status === null ? "server_error" : event.error;
    const reason = status === null ? "no answer" : `status ${status}`;
    return [{ type: "retry", failure: failed(status, reason), waitMs: event.retry_delay_ms }];
  }

  function outcomeOf(event: z.infer<typeof result>): PassEnd {
    const { is_error, subtype, terminal_reason: terminal } = event;
    // `subtype` is "success" for a failed request too.
    if (!is_error && (terminal ?? "completed") === "completed") return { end: "finished" };
    const said = is_error ? event.errors.join("\n") || event.result : null;
    const reason = said || `Claude Code stopped early (${terminal ?? subtype}).`;
    if (overBudget.includes(subtype ?? "")) return failure("over_budget", reason);
    return failed(event.api_error_status, reason);
  }

  function resultEvent(event: z.infer<typeof result>): AgentEvent {
    const structured = event.structured_output == null ? null : JSON.stringify(event.structured_output);
    // After a failure, `result` holds the CLI's error and not the agent's words.
    const answer = structured ?? (event.is_error ? null : event.result) ?? undefined;
    return { type: "result", outcome: outcomeOf(event), answer, turns: event.num_turns ?? undefined };
  }

  function decode(value: unknown): AgentEvent[] {
    const event = line.safeParse(value).data;
    switch (event?.type) {
      case "system":
        return systemEvents(event);
      case "assistant": {
        lastError = event.error;
        // The same error comes again in the result.
        if (lastError !== null) return [];
        // Each block of one model answer comes as an event of its own.
        const { id, content } = event.message;
        const caller = event.parent_tool_use_id;
        const isNew = id === null || id !== lastMessageIds.get(caller);
        lastMessageIds.set(caller, id);
        const turn: AgentEvent[] = isNew ? [{ type: "turn", subagent: caller !== null }] : [];
        // A subagent's words are its caller's to read, and must not be taken for the answer.
        return [...turn, ...content.flatMap(blockEvents).filter(({ type }) => !caller || type !== "text")];
      }
      case "user":
        return event.message.content.flatMap(blockEvents).filter(({ type }) => type === "tool_result");
      case "rate_limit_event": {
        const { status, resetsAt: seconds } = event.rate_limit_info;
        resetsAt = status === "rejected" && seconds !== null ? Math.round(seconds * 1000) : null;
        return [];
      }
      case "result":
        return [...usageEvents(event), resultEvent(event)];
      default:
        return [];
    }
  }

  return {
    name: "Claude Code",
    sessionPaths: [".claude/projects"],
    enforces: { turns: true, cost: true },
    decode,
  };
}
