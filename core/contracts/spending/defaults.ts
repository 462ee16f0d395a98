import type { Price } from "./gateway.ts";

export const DEFAULT_JOB_CAP_USD = 20;
export const DEFAULT_DAILY_CAP_USD = 100;

/** For a model without a price. It is above what nearly all listed models cost, so that a cap errs on the safe side. */
export const assumedPrice: Price = { input: 15, output: 75, cacheRead: 1.5, cacheWrite: 18.75 };

export const isEstimated = (costs: { estimated?: boolean }[]): boolean =>
  costs.some(({ estimated }) => estimated);
