import { z } from "zod";
import { parseJson } from "../../core/formats/json.ts";
import type { AgentEvent, AgentStream } from "./events.ts";
import { failedRequest, failure } from "./failures.ts";
import { loosely, tokenCount, toolInput } from "./loosely.ts";

/** opencode itself would try six times, which takes over a minute. */
const mostAttempts = 4;

const step = z.object({
  reason: z.string(),
  cost: z.number().nonnegative().catch(0),
  tokens: z.object({
    input: tokenCount,
    output: tokenCount,
    reasoning: tokenCount,
    cache: z.object({ read: tokenCount, write: tokenCount }),
  }),
});

const toolState = z.object({ input: toolInput, output: loosely(z.string()), error: loosely(z.string()) });

const fatal = z.object({
  name: z.string(),
  data: loosely(z.object({ message: loosely(z.string()), statusCode: loosely(z.number()) })),
});

const failed = z.object({
  type: z.literal("factory.failure"),
  status: loosely(z.number()),
  waitMs: loosely(z.number().positive()),
  body: z.string(),
});

const line = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["step_start", "factory.idle"]) }),
  z.object({ type: z.literal("text"), part: z.object({ text: z.string() }) }),
  z.object({ type: z.literal("tool_use"), part: z.object({ tool: z.string(), state: toolState }) }),
  z.object({ type: z.enum(["step_finish", "factory.subagent_step"]), part: step }),
  z.object({ type: z.literal("error"), error: fatal }),
  failed,
]);

const inSession = z.object({ sessionID: z.string() });
const vendorError = z.object({ error: z.object({ message: z.string() }) });

function usageEvent({ cost, tokens: { input, output, reasoning, cache } }: z.infer<typeof step>): AgentEvent {
  const tokens = { input, cacheRead: cache.read, cacheWrite: cache.write, output: output + reasoning };
  // opencode reports a cost of zero for a model that it does not know.
  return { type: "usage", of: "request", tokens, costUsd: cost || null };
}

function fatalEvent({ name, data }: z.infer<typeof fatal>): AgentEvent {
  const message = data?.message ?? name;
  const outcome =
    name === "APIError"
      ? failedRequest(data?.statusCode ?? null, message)
      : failure(name === "ProviderAuthError" ? "unauthorized" : "unfinished", message);
  return { type: "result", outcome };
}

/** Translates `opencode run --format json`, with the lines that our plugin adds. */
export function opencodeStream(): AgentStream {
  let attempts = 0;
  /** A stop is not yet the end: opencode also stops after it summarises a long conversation, and then goes on. */
  let stopped = false;

  function failureEvent({ status, waitMs, body }: z.infer<typeof failed>): AgentEvent {
    const said = vendorError.safeParse(parseJson(body)).data?.error.message ?? body;
    const outcome = failedRequest(status, `${status ?? ""} ${said}`.trim(), waitMs);
    // Reporting an infinite wait makes the reader end the pass now.
    const hopeless = ++attempts >= mostAttempts || outcome.end === "unauthorized";
    return { type: "retry", failure: outcome, waitMs: hopeless ? Number.POSITIVE_INFINITY : (waitMs ?? 0) };
  }

  function eventsOf(event: z.infer<typeof line> | undefined): AgentEvent[] {
    switch (event?.type) {
      case "step_start":
        attempts = 0;
        stopped = false;
        return [{ type: "turn" }];
      case "text":
        return [{ type: "text", text: event.part.text }];
      case "tool_use": {
        const { input, output, error } = event.part.state;
        return [
          { type: "tool_call", name: event.part.tool, input },
          { type: "tool_result", text: error ?? output ?? "", failed: error !== null },
        ];
      }
      case "step_finish":
        stopped = event.part.reason === "stop";
        return [usageEvent(event.part)];
      case "factory.subagent_step":
        attempts = 0;
        return [{ type: "turn", subagent: true }, usageEvent(event.part)];
      case "factory.idle":
        return stopped ? [{ type: "result", outcome: { end: "finished" } }] : [];
      case "error":
        stopped = false;
        return [fatalEvent(event.error)];
      case "factory.failure":
        return [failureEvent(event)];
      default:
        return [];
    }
  }

  return {
    name: "opencode",
    sessionPaths: [".opencode-data"],
    enforces: { turns: false, cost: false },
    endAt: (exitCode) => (exitCode === 0 && stopped ? { end: "finished" } : null),
    decode(value) {
      const id = inSession.safeParse(value).data?.sessionID;
      const session: AgentEvent[] = id ? [{ type: "session", id }] : [];
      return [...session, ...eventsOf(line.safeParse(value).data)];
    },
  };
}
