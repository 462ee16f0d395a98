import type { JobView } from "../../../core/contracts/views.ts";

export const dollars = (usd: number): string => (usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`);

/** An unknown cost must never read as nothing. */
export function jobCost({ costUsd, knownCostUsd, outcome }: JobView): string {
  if (costUsd === 0 && !outcome) return "no cost reported yet";
  if (costUsd !== null) return dollars(costUsd);
  return knownCostUsd > 0 ? `at least ${dollars(knownCostUsd)}` : "cost unknown";
}
