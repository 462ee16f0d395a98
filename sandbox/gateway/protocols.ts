import type { Protocol } from "../../core/contracts/spending/gateway.ts";
import { type Json, objectOf } from "../../core/formats/json.ts";
import type { Tokens } from "../../core/ports/harness.ts";

/** What a request is charged for. `cacheWriteHour` is the part of `cacheWrite` that is kept for an hour. */
export interface Counts extends Tokens {
  cacheWriteHour?: number;
  webSearches?: number;
}

export const count = (value: unknown): number =>
  typeof value === "number" && Number.isFinite(value) && value > 0 ? Math.ceil(Math.min(value, 1e12)) : 0;

export interface Dialect {
  /** The paths under /v1 that take a POST. Nothing else is passed on. */
  routes: Record<string, "metered" | "free">;
  /** Finds the usage in a whole reply or in one event of a stream. `last` is true if no more tokens follow. */
  usageIn(value: Json): { usage: unknown; last: boolean };
  counts(usage: Json): Counts;
}

/** OpenAI's input includes what came from the cache and what went into it. */
function openAiCounts(input: unknown, details: Json, output: number): Counts {
  const [cacheRead, cacheWrite] = [count(details.cached_tokens), count(details.cache_write_tokens)];
  return { input: Math.max(0, count(input) - cacheRead - cacheWrite), cacheRead, cacheWrite, output };
}

export const dialects: Record<Protocol, Dialect> = {
  anthropic: {
    routes: { "/messages": "metered", "/messages/count_tokens": "free" },
    usageIn: ({ type, message, usage }) =>
      type === "message_start" ? { usage: objectOf(message).usage, last: false } : { usage, last: true },
    counts: (usage) => ({
      input: count(usage.input_tokens),
      cacheRead: count(usage.cache_read_input_tokens),
      cacheWrite: count(usage.cache_creation_input_tokens),
      output: count(usage.output_tokens),
      cacheWriteHour: count(objectOf(usage.cache_creation).ephemeral_1h_input_tokens),
      webSearches: count(objectOf(usage.server_tool_use).web_search_requests),
    }),
  },
  responses: {
    routes: { "/responses": "metered", "/responses/compact": "metered" },
    usageIn: ({ type, response, usage }) => ({
      usage: usage ?? objectOf(response).usage,
      last: type === undefined || /^response\.(completed|incomplete|failed|done)$/.test(String(type)),
    }),
    counts: (usage) =>
      openAiCounts(usage.input_tokens, objectOf(usage.input_tokens_details), count(usage.output_tokens)),
  },
  chat: {
    routes: { "/chat/completions": "metered" },
    // Moonshot puts the usage into the last choice, and some servers put a running total into every chunk.
    usageIn({ usage, choices }) {
      const choice = Array.isArray(choices) ? choices[0] : undefined;
      const { usage: own, finish_reason, delta } = objectOf(choice);
      const more = Object.values(objectOf(delta)).some((part) => part && part !== "assistant");
      return { usage: usage ?? own, last: Boolean(finish_reason) || !more };
    },
    counts: (usage) =>
      openAiCounts(
        usage.prompt_tokens,
        { cached_tokens: usage.cached_tokens, ...objectOf(usage.prompt_tokens_details) },
        // Some servers count reasoning only in the total.
        Math.max(count(usage.completion_tokens), count(usage.total_tokens) - count(usage.prompt_tokens)),
      ),
  },
};
