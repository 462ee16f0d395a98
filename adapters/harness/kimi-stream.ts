import { z } from "zod";
import { parseJson } from "../../core/formats/json.ts";
import type { AgentEvent, AgentStream, Failure } from "./events.ts";
import { failedRequest, failure } from "./failures.ts";
import { loosely, tokenCount, toolInput } from "./loosely.ts";

const toolCall = z.object({
  id: loosely(z.string()),
  function: z.object({ name: z.string(), arguments: z.string() }),
});

const meta = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["factory.session", "session.resume_hint"]), session_id: z.string() }),
  z.object({
    type: z.literal("factory.usage"),
    subagent: loosely(z.boolean()),
    usage: z.object({
      inputOther: tokenCount,
      inputCacheRead: tokenCount,
      inputCacheCreation: tokenCount,
      output: tokenCount,
    }),
  }),
  z.object({
    type: z.literal("turn.step.retrying"),
    status_code: loosely(z.number()),
    delay_ms: loosely(z.number()),
    error_message: z.string().catch("no answer"),
  }),
]);

const line = z.discriminatedUnion("role", [
  z.object({
    role: z.literal("assistant"),
    content: loosely(z.string()),
    tool_calls: z.array(toolCall).catch([]),
  }),
  z.object({ role: z.literal("tool"), tool_call_id: loosely(z.string()), content: z.string() }),
  z.object({ role: z.literal("meta") }),
]);

function metaEvents(event: z.infer<typeof meta> | undefined): AgentEvent[] {
  switch (event?.type) {
    case "factory.session":
      return [{ type: "session", id: event.session_id }];
    // Kimi prints this last, and only after a success.
    case "session.resume_hint":
      return [
        { type: "session", id: event.session_id },
        { type: "result", outcome: { end: "finished" } },
      ];
    case "factory.usage": {
      const {
        inputOther: input,
        inputCacheRead: cacheRead,
        inputCacheCreation: cacheWrite,
        output,
      } = event.usage;
      const turn: AgentEvent[] = event.subagent ? [{ type: "turn", subagent: true }] : [];
      return [...turn, { type: "usage", of: "request", tokens: { input, cacheRead, cacheWrite, output } }];
    }
    case "turn.step.retrying": {
      const { status_code: status, error_message: message, delay_ms: waitMs } = event;
      return [{ type: "retry", failure: failedRequest(status, message, waitMs), waitMs }];
    }
    default:
      return [];
  }
}

const callEvent = ({ id, function: { name, arguments: input } }: z.infer<typeof toolCall>): AgentEvent => ({
  type: "tool_call",
  id,
  name,
  input: toolInput.parse(parseJson(input)),
});

function decode(value: unknown): AgentEvent[] {
  const event = line.safeParse(value).data;
  if (event?.role === "meta") return metaEvents(meta.safeParse(value).data);
  if (event?.role === "tool")
    return [{ type: "tool_result", id: event.tool_call_id, text: event.content, failed: false }];
  if (!event) return [];
  const text: AgentEvent[] = event.content === null ? [] : [{ type: "text", text: event.content }];
  return [{ type: "turn" }, ...text, ...event.tool_calls.map(callEvent)];
}

const codeEnds: Record<string, Failure["end"]> = {
  "provider.auth_error": "unauthorized",
  "provider.rate_limit": "limited",
  "provider.overloaded": "outage",
  "provider.connection_error": "outage",
  "loop.max_steps_exceeded": "over_budget",
};

/** Tools print to the same stream, so only Kimi's closing lines count: its error, and then its log's path. */
function endAt(exitCode: number, lines: string[]): Failure | null {
  if (exitCode !== 1 || !lines.at(-1)?.startsWith("See log: ")) return null;
  const said = lines.slice(0, -1).join("\n").split("error: failed to run prompt: ").slice(1).at(-1);
  if (said === undefined) return null;
  const [, code = "", message = said] = /^(\w+\.[\w.]+): (.*)$/s.exec(said) ?? [];
  const status = code === "provider.api_error" ? /^\d{3}\b/.exec(message) : null;
  return status
    ? failedRequest(Number(status[0]), message)
    : failure(codeEnds[code] ?? "unfinished", message);
}

/** Translates `kimi --output-format stream-json`, with the lines that our preload adds. */
export const kimiStream = (): AgentStream => ({
  name: "Kimi Code",
  sessionPaths: [".kimi-code/sessions", ".kimi-code/session_index.jsonl"],
  enforces: { turns: true, cost: false },
  decode,
  endAt,
  echoesTools: true,
});
