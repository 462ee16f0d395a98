import type { JobView } from "../../../core/contracts/views.ts";
import { marked } from "../../../core/formats/spend.ts";

export const dollars = (usd: number): string => (usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`);

/** An unknown cost must never read as zero. */
export function jobCost({ costUsd, knownCostUsd, estimated, outcome }: JobView): string {
  if (costUsd === 0 && !outcome) return "no cost reported yet";
  if (costUsd !== null) return marked(dollars(costUsd), estimated);
  return knownCostUsd > 0 ? `at least ${marked(dollars(knownCostUsd), estimated)}` : "cost unknown";
}
