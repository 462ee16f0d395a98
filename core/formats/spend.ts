type Spend = { knownCostUsd: number; complete: boolean }[];

export const knownUsd = (rows: Spend): number => rows.reduce((sum, row) => sum + row.knownCostUsd, 0);

/** A sum that lacks some cost never reads as the whole, or as nothing. */
export function spendText(rows: Spend, dollars: (usd: number) => string): string {
  const usd = knownUsd(rows);
  if (rows.every(({ complete }) => complete)) return dollars(usd);
  return usd > 0 ? `at least ${dollars(usd)}` : "unknown";
}
