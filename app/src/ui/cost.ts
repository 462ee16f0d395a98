import type { JobView } from "../../../core/contracts/views.ts";
import { costText } from "../../../core/formats/spend.ts";

export const dollars = (usd: number): string => (usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`);

export const jobCost = (job: JobView): string =>
  job.costUsd === 0 && !job.outcome ? "no cost reported yet" : costText(job, dollars);
