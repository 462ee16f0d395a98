import { z } from "zod";

/** In a box with `gateway`, the sandbox puts the real ones in place of these: both in `env`, the address in `argv` too. */
export const gatewayStandIns = {
  url: "http://gateway.beeverforge.invalid",
  token: "beeverforge-token-of-this-pass",
} as const;

/** Anthropic Messages, OpenAI Responses and Chat Completions. */
export const protocolSchema = z.enum(["anthropic", "responses", "chat"]);
export type Protocol = z.infer<typeof protocolSchema>;

/** `url` is what comes before `/messages`, `/responses` or `/chat/completions`. */
const modelApiSchema = z.object({ protocol: protocolSchema, url: z.url({ protocol: /^https?$/ }) });
export type ModelApi = z.infer<typeof modelApiSchema>;

const usd = z.number().min(0);

/** US dollars for a million tokens. A cache's price that is left out is that of `input`. */
export const priceSchema = z.strictObject({
  input: usd,
  output: usd,
  cacheRead: usd.optional(),
  cacheWrite: usd.optional(),
});
export type Price = z.infer<typeof priceSchema>;

export const tokensSchema = z.object({
  input: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
  output: z.number(),
});

/** What the worker lets one pass do. The sandbox keeps it in memory only. Amounts count from the pass's start. */
export const grantSchema = z.object({
  api: modelApiSchema,
  key: z.string(),
  /** For a company's proxy. They go with every request, and replace any of the same name. */
  headers: z.record(z.string(), z.string()).optional(),
  /** The box's network mode. Outside `open`, the vendor reaches nothing for the box either. */
  network: z.enum(["open", "restricted", "none"]).optional(),
  /** The operator's own, by model. */
  prices: z.record(z.string(), priceSchema),
  /** No request starts once the spent and the held reach this. Null if there is no cap. */
  limitUsd: usd.nullable(),
  /** Nor does one whose greatest cost would take them past this. Null if the pass shares no cap with others. */
  allowanceUsd: usd.nullable(),
});
export type Grant = z.infer<typeof grantSchema>;

/** A failed request, as the gateway saw it. After one that is `final`, trying again is no use. */
const troubleSchema = z.object({
  kind: z.enum(["unauthorized", "limited", "outage"]),
  reason: z.string(),
  resetsAt: z.number().nullable(),
  final: z.boolean(),
  /** The key is right, and its account is empty. */
  noCredit: z.boolean().optional(),
});
export type Trouble = z.infer<typeof troubleSchema>;

const modelUsageSchema = z.object({
  model: z.string(),
  requests: z.int(),
  tokens: tokensSchema,
  /** Null if it is unknown, as for a pass that is not metered. */
  costUsd: usd.nullable(),
  /** The model has no price, so its cost is counted at `assumedPrice`. */
  estimated: z.boolean().optional(),
});
export type ModelUsage = z.infer<typeof modelUsageSchema>;

/** Totals since the pass's start, so a reading that is taken twice counts nothing twice. */
export const readingSchema = z.object({
  /** Differs whenever anything else here does. */
  version: z.string(),
  usage: z.array(modelUsageSchema),
  /** The most that the requests under way can cost. */
  heldUsd: usd,
  /** The most that the first waiting request can cost. Null if none waits for money. */
  wantedUsd: usd.nullable(),
  /** The grant in force. Null after a restart of the sandbox. */
  granted: grantSchema.pick({ allowanceUsd: true }).nullable(),
  /** Of the latest request, unless an earlier one's was final. */
  trouble: troubleSchema.nullable(),
});
export type Reading = z.infer<typeof readingSchema>;

export const knownCost = (usage: ModelUsage[]): number =>
  usage.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0);
