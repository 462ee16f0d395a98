import { z } from "zod";

/** A field that is missing or has changed its shape must not cost us the rest of the event. */
const loosely = <T>(schema: z.ZodType<T>): z.ZodType<T | null> => schema.nullable().catch(null);

const textBlock = z.object({ type: z.literal("text"), text: z.string() });

const block = z.discriminatedUnion("type", [
  textBlock,
  z.object({ type: z.literal("tool_use"), name: z.string(), input: z.record(z.string(), z.unknown()) }),
  z.object({
    type: z.literal("tool_result"),
    is_error: loosely(z.boolean()),
    content: loosely(z.union([z.string(), z.array(loosely(textBlock))])),
  }),
]);
export type Block = z.infer<typeof block>;

const message = z.object({ id: loosely(z.string()), content: z.array(loosely(block)).catch([]) });

const event = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("system"),
    subtype: z.string(),
    model: loosely(z.string()),
    error: loosely(z.string()),
    error_status: loosely(z.number()),
    attempt: loosely(z.number()),
  }),
  z.object({ type: z.literal("assistant"), message, error: loosely(z.string()) }),
  z.object({ type: z.literal("user"), message }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({ status: z.string(), resetsAt: loosely(z.number().positive()) }),
  }),
  z.object({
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
  }),
]);
type Event = z.infer<typeof event>;
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

/** One line of `--output-format stream-json`. */
export function parseEvent(line: string): Event | { type: "other" | "not_json" } {
  try {
    return event.safeParse(JSON.parse(line)).data ?? { type: "other" };
  } catch {
    return { type: "not_json" };
  }
}
