import type { Halt, PassPlan } from "../../core/contracts/jobs/pass.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { isEstimated } from "../../core/contracts/spending/defaults.ts";
import {
  type Grant,
  knownCost,
  type ModelUsage,
  type Reading,
  type Trouble,
} from "../../core/contracts/spending/gateway.ts";
import { estimateNote, marked } from "../../core/formats/spend.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { type Day, dailyCapReached } from "../../core/policy/spending/allowance.ts";
import { isOutage } from "../../db/connect.ts";
import { showProgress } from "../../db/jobs/jobs.ts";
import { haltPass, reserve } from "../../db/passes/passes.ts";
import { ownPrices } from "../../db/passes/spending.ts";
import { credentialsFor, wayToModel } from "../credentials.ts";
import { keyOf } from "../effects/gates/commands.ts";
import { knownSecrets } from "../effects/handler.ts";
import { repeating } from "./repeating.ts";
import type { PassContext, PassOrder } from "./terms.ts";

const SHARING = "Its next request waits for other passes, which have reserved the rest of the daily cap.";

/** Says that the pass has reached its own limit. */
type Overspent = (usage: ModelUsage[]) => string;

function pastOwnCap({ maxCostUsd }: PassOrder, usage: ModelUsage[]): string {
  const estimated = isEstimated(usage);
  const spent = marked(`$${knownCost(usage).toFixed(2)}`, estimated);
  return `The pass has spent ${spent}, and may spend $${maxCostUsd}.${estimated ? `\n${estimateNote}` : ""}`;
}

export async function haltFor(
  context: PassContext,
  { kind, resetsAt, noCredit, ...trouble }: Trouble,
): Promise<Halt> {
  const reason = redact(trouble.reason, await knownSecrets(context));
  return kind === "limited"
    ? { end: kind, reason, resetsAt }
    : { end: kind, reason, ...(noCredit && { noCredit }) };
}

/** A pass is stopped only when it asks for more, so that it can still act on the reply that was paid for. */
function atCap({ maxCostUsd }: PassOrder, reading: Reading, day: Day, overspent: Overspent): Halt | null {
  if (reading.wantedUsd === null) return null;
  const spent = knownCost(reading.usage);
  if (maxCostUsd !== null && spent >= maxCostUsd)
    return { end: "over_budget", reason: overspent(reading.usage) };
  const reason = dailyCapReached(day);
  return reason ? { end: "over_budget", reason, sequel: "daily_cap" } : null;
}

/**
 * Keeps the gateway supplied while a pass runs: books each reading, reserves and grants the next allowance, and
 * hands over the key, also again after a restart of the sandbox. It calls `stop` if the pass must not go on.
 * Gives the function that ends it.
 */
export function supplyGateway(
  context: PassContext,
  effect: PassOrder,
  { api, credential, network = context.project.network }: PassPlan,
  stop: () => void,
  overspent: Overspent = (usage) => pastOwnCap(effect, usage),
): () => Promise<void> {
  const { db, job, open, tokenPool } = context;
  const { gateway } = context.box;
  if (!api || !gateway || !credential) return async () => {};
  let seen: string | null = null;
  let granted = "";
  let sharing = false;

  const step = async (signal: AbortSignal): Promise<"done" | "idle" | undefined> => {
    const reading = await gateway.read(effect.box, keyOf(context), seen, signal);
    if (!reading) return "idle";
    const { day, limitUsd, allowanceUsd } = await reserve(db, job, open.key, reading, effect.maxCostUsd);
    const key = (await tokenPool.keys([credential])).find(({ name }) => name === credential);
    const halt = reading.trouble?.final
      ? await haltFor(context, reading.trouble)
      : atCap(effect, reading, day, overspent);
    if (halt || !key) {
      await haltPass(
        db,
        job.id,
        open.key,
        halt ?? { end: "outage", reason: `${credential} was removed in mid-pass.`, sequel: "again" },
      );
      stop();
      return "done";
    }
    const { env } = await credentialsFor(context, context, effect.task.role);
    const { headers, url = api.url } = wayToModel(context, effect.task.role, env);
    const grant: Grant = {
      api: { ...api, url },
      key: key.value.trim(),
      headers,
      network,
      prices: await ownPrices(db),
      limitUsd,
      allowanceUsd,
    };
    if (!reading.granted || JSON.stringify(grant) !== granted)
      await gateway.grant(effect.box, keyOf(context), grant);
    granted = JSON.stringify(grant);
    seen = reading.version;
    const waits =
      reading.wantedUsd !== null && reading.heldUsd === 0 && limitUsd === knownCost(reading.usage);
    if (waits !== sharing) await showProgress(db, job, waits ? SHARING : null);
    sharing = waits;
  };
  // Requests wait while this fails, and whoever follows the pass's output reports an outage.
  return repeating(step, (error) => {
    const passing = error instanceof Refusal ? error.code === "unavailable" : isOutage(error);
    if (!passing) context.warn(`Metering job ${job.id}`, error);
  });
}
