import type { Check } from "../../core/contracts/projects/check.ts";
import { type Manifest, manifestPath } from "../../core/contracts/projects/manifest.ts";
import { DEFAULT_JOB_CAP_USD } from "../../core/contracts/spending/defaults.ts";
import type { Day } from "../../core/policy/spending/allowance.ts";

/** The caps that a project's next job would have. Without a manifest that loads, the job's is the default. */
export function capsCheck(manifest: Manifest | undefined, { capUsd }: Day): Check {
  const jobUsd = manifest?.max_cost_usd ?? DEFAULT_JOB_CAP_USD;
  const message = [
    jobUsd === "none" ? "A job has no cap." : `A job may spend $${jobUsd.toFixed(2)}.`,
    capUsd === null
      ? "There is no daily cap."
      : `All projects together may spend $${capUsd.toFixed(2)} a day.`,
  ].join(" ");
  const remedy = `For a job, set max_cost_usd in ${manifestPath}. For the day, run: beeverforge spending cap USD\nThe value none lifts either.`;
  return { name: "caps", status: jobUsd === "none" && capUsd === null ? "warning" : "ok", message, remedy };
}
