import { assumedPrice, isEstimated } from "../contracts/spending/defaults.ts";

type Spend = { knownCostUsd: number; complete: boolean; estimated?: boolean }[];

export const estimateNote = `A model without a price counts as $${assumedPrice.input} for a million tokens of input and $${assumedPrice.output} for output. To give it its own: beeverforge price set MODEL --input USD --output USD`;

/** An amount that includes a model without a price never reads as exact. */
export const marked = (amount: string, estimated: boolean | undefined): string =>
  estimated ? `${amount} (estimate)` : amount;

export const knownUsd = (rows: Spend): number => rows.reduce((sum, row) => sum + row.knownCostUsd, 0);

/** A sum that lacks some cost never reads as the whole, or as nothing. */
export function spendText(rows: Spend, dollars: (usd: number) => string): string {
  const usd = knownUsd(rows);
  const amount = marked(dollars(usd), isEstimated(rows));
  if (rows.every(({ complete }) => complete)) return amount;
  return usd > 0 ? `at least ${amount}` : "unknown";
}

type Cost = { costUsd: number | null; knownCostUsd: number; estimated?: boolean };

/** An unknown cost must never read as zero. */
export function costText(
  { costUsd, knownCostUsd, estimated }: Cost,
  dollars: (usd: number) => string,
): string {
  if (costUsd !== null) return marked(dollars(costUsd), estimated);
  return knownCostUsd > 0 ? `at least ${marked(dollars(knownCostUsd), estimated)}` : "cost unknown";
}
