import { calcPrice, type Provider } from "@pydantic/genai-prices";
import { LRUCache } from "lru-cache";
import type { Grant, Price } from "../../core/contracts/spending/gateway.ts";
import type { Counts } from "./protocols.ts";

/** Maps models that the price list lacks to listed ones. A test checks that Claude Code prices its own alike. */
const pricedAs = new Map([
  ["claude-opus-5-6", "claude-opus-5-5"],
  ["claude-sonnet-5-6", "claude-sonnet-5-5"],
  // The names that a Kimi subscription has for Moonshot's models.
  ["k3", "kimi-k3"],
  ["k3-256k", "kimi-k3"],
  ["kimi-for-coding", "kimi-k2.7-code"],
]);

const listings = new LRUCache<string, { found: { id: string; provider: Provider } | null }>({ max: 1000 });

/** Returns a price list with only this model, since searching the whole list would delay every request. */
function listing(model: string, url: string): { id: string; provider: Provider } | null {
  const known = listings.get(`${url} ${model}`);
  if (known) return known.found;
  // An address that the list does not know is taken for a proxy in front of the model's own vendor.
  const priced =
    calcPrice({}, model, { providerApiUrl: url }) ??
    calcPrice({}, model) ??
    calcPrice({}, pricedAs.get(model) ?? model);
  const id = "listed";
  const found =
    priced && Object.keys(priced.model_price).length > 0
      ? { id, provider: { ...priced.provider, models: [{ ...priced.model, match: { equals: id } }] } }
      : null;
  listings.set(`${url} ${model}`, { found });
  return found;
}

export function costAt(price: Price, { input, cacheRead, cacheWrite, output }: Counts): number {
  const cache = cacheRead * (price.cacheRead ?? price.input) + cacheWrite * (price.cacheWrite ?? price.input);
  return (input * price.input + cache + output * price.output) / 1e6;
}

/** Returns a request's cost, or null if the model has no price. The operator's own price overrides the list. */
export function costOf(
  model: string,
  counts: Counts,
  { prices, api }: Pick<Grant, "prices" | "api">,
): number | null {
  const own = Object.hasOwn(prices, model) ? prices[model] : undefined;
  if (own) return costAt(own, counts);
  const { input, cacheRead, cacheWrite, output, cacheWriteHour = 0, webSearches = 0 } = counts;
  const usage = {
    input_tokens: input + cacheRead + cacheWrite,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
    output_tokens: output,
    ...(cacheWriteHour > 0 && { cache_write_1h_tokens: Math.min(cacheWriteHour, cacheWrite) }),
    ...(webSearches > 0 && { web_searches: webSearches }),
  };
  const listed = listing(model, api.url);
  return listed && (calcPrice(usage, listed.id, { provider: listed.provider })?.total_price ?? null);
}
