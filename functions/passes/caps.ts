import type { EffectOf } from "../../core/contracts/jobs/effect.ts";
import { DEFAULT_JOB_CAP_USD } from "../../core/contracts/spending/defaults.ts";
import { budgetLeft } from "../../core/policy/spending/budget.ts";
import { readPass } from "../../db/passes/passes.ts";
import type { Context, Handler } from "../effects/handler.ts";

/**
 * A stored job may have been pinned without a cap. The kernel has to go on seeing none, or the job's journal would
 * replay to another history. So the default is applied here, and the kernel only hears that a pass has reached it.
 */
function withDefaultCap(context: Context, effect: EffectOf<"pass">): [Context, EffectOf<"pass">] {
  if (context.job.pin.manifest.max_cost_usd !== null) return [context, effect];
  const job = structuredClone(context.job);
  job.pin.manifest.max_cost_usd = DEFAULT_JOB_CAP_USD;
  return [
    { ...context, job },
    { ...effect, maxCostUsd: Math.max(0, budgetLeft(job).usd ?? 0) },
  ];
}

/** Holds a job's passes to the caps that the kernel does not know of. */
export const capped = (pass: Handler<"pass">): Handler<"pass"> => ({
  ...pass,
  run: (context, effect) => pass.run(...withDefaultCap(context, effect)),

  async follow(given, ordered, watch) {
    const [context, effect] = withDefaultCap(given, ordered);
    const dayLeftUsd = (await readPass(context.db, context.job.id, context.open.key))?.plan.dayLeftUsd;
    const maxCostUsd = dayLeftUsd ?? effect.maxCostUsd;
    const result = (await pass.follow?.(context, { ...effect, maxCostUsd }, watch)) ?? null;
    // The daily cap needs no person. The next pass finds it reached and sleeps, or goes on if it has been raised.
    return result?.end === "over_budget" && dayLeftUsd && (result.costUsd ?? 0) >= dayLeftUsd
      ? { ...result, sequel: "again" }
      : result;
  },
});
