import { calcPrice } from "@pydantic/genai-prices";
import type { Grant } from "../../core/contracts/gateway.ts";
import type { Counts } from "./protocols.ts";

/** Newer than the list. The pinned Claude Code gives them the prices of these, and a test holds both to that. */
const pricedAs = new Map([
  ["claude-opus-5-6", "claude-opus-5-5"],
  ["claude-sonnet-5-6", "claude-sonnet-5-5"],
]);

/** What a request to this model costs, or null if it has no price. The operator's comes before the list's. */
export function costOf(
  model: string,
  counts: Counts,
  { prices, api }: Pick<Grant, "prices" | "api">,
): number | null {
  const { input, cacheRead, cacheWrite, output, cacheWriteHour = 0, webSearches = 0 } = counts;
  const own = Object.hasOwn(prices, model) ? prices[model] : undefined;
  if (own) {
    const cache = cacheRead * (own.cacheRead ?? own.input) + cacheWrite * (own.cacheWrite ?? own.input);
    return (input * own.input + cache + output * own.output) / 1e6;
  }
  const usage = {
    input_tokens: input + cacheRead + cacheWrite,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
    output_tokens: output,
    ...(cacheWriteHour > 0 && { cache_write_1h_tokens: Math.min(cacheWriteHour, cacheWrite) }),
    ...(webSearches > 0 && { web_searches: webSearches }),
  };
  // An address that the list does not know is taken for a proxy in front of the model's own vendor.
  const listed =
    calcPrice(usage, model, { providerApiUrl: api.url }) ??
    calcPrice(usage, model) ??
    calcPrice(usage, pricedAs.get(model) ?? model);
  return listed && Object.keys(listed.model_price).length > 0 ? listed.total_price : null;
}
