import type { Halt, PassPlan } from "../../core/contracts/jobs/pass.ts";
import { type Grant, knownCost, type Reading } from "../../core/contracts/spending/gateway.ts";
import { type Day, dailyCapReached } from "../../core/policy/spending/allowance.ts";
import { haltFor } from "../../core/policy/spending/pass-end.ts";
import { haltPass, reserve } from "../../db/passes/passes.ts";
import { ownPrices } from "../../db/passes/spending.ts";
import { isTransient, knownSecrets, type ProjectServices } from "../services.ts";
import { credentialsFor, wayToModel } from "./credentials.ts";
import type { Pass } from "./pass.ts";
import { repeating } from "./repeating.ts";

const SHARING = "Its next request waits for other passes, which have reserved the rest of the daily cap.";

/** A pass is stopped only when it asks for more, so that it can still act on the reply that was paid for. */
function atCap({ maxCostUsd, overspent }: Pass, reading: Reading, day: Day): Halt | null {
  if (reading.wantedUsd === null) return null;
  const spent = knownCost(reading.usage);
  if (maxCostUsd !== null && spent >= maxCostUsd)
    return { end: "over_budget", reason: overspent(reading.usage) };
  const reason = dailyCapReached(day);
  return reason ? { end: "over_budget", reason, followUp: "daily_cap" } : null;
}

/**
 * Keeps the gateway supplied while a pass runs: books each reading, reserves and grants the next allowance, and
 * hands over the key, also again after a restart of the sandbox. It calls `stop` if the pass must not go on.
 * Gives the function that ends it.
 */
export function supplyGateway(
  services: ProjectServices,
  pass: Pass,
  { api, credential, network = services.project.network }: PassPlan,
  stop: () => void,
): () => Promise<void> {
  const { db, tokenPool } = services;
  const { owner, box, role } = pass;
  const { gateway } = services.box;
  if (!api || !gateway || !credential) return async () => {};
  let seen: string | null = null;
  let granted = "";
  let sharing = false;

  const step = async (signal: AbortSignal): Promise<"done" | "idle" | undefined> => {
    const reading = await gateway.read(box, String(pass.key), seen, signal);
    if (!reading) return "idle";
    const { day, limitUsd, allowanceUsd } = await reserve(db, owner, pass.key, reading, pass.maxCostUsd);
    const key = (await tokenPool.keys([credential])).find(({ name }) => name === credential);
    const halt = reading.trouble?.final
      ? haltFor(reading.trouble, await knownSecrets(services))
      : atCap(pass, reading, day);
    if (halt || !key) {
      await haltPass(
        db,
        owner.id,
        pass.key,
        halt ?? { end: "outage", reason: `${credential} was removed in mid-pass.`, followUp: "again" },
      );
      stop();
      return "done";
    }
    const { env } = await credentialsFor(services, services, role);
    const { headers, url = api.url } = wayToModel(services, role, env);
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
      await gateway.grant(box, String(pass.key), grant);
    granted = JSON.stringify(grant);
    seen = reading.version;
    const waits =
      reading.wantedUsd !== null && reading.heldUsd === 0 && limitUsd === knownCost(reading.usage);
    if (waits !== sharing) await pass.showProgress?.(waits ? SHARING : null);
    sharing = waits;
  };
  // Requests wait while this fails, and whoever follows the pass's output reports an outage.
  return repeating(step, (error) => {
    if (!isTransient(error)) services.warn(`Metering the pass in ${box}`, error);
  });
}
