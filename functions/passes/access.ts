import type { Halt, PassPlan } from "../../core/contracts/jobs/pass.ts";
import { gatewayStandIns } from "../../core/contracts/spending/gateway.ts";
import { dailyCapReached } from "../../core/policy/spending/allowance.ts";
import { pausedUntil } from "../../core/policy/spending/pass-end.ts";
import type { Harness, Role } from "../../core/ports/harness.ts";
import type { ModelKey } from "../../core/ports/token-pool.ts";
import { today } from "../../db/passes/spending.ts";
import type { ProjectServices } from "../services.ts";
import { credentialsFor, wayToModel } from "./credentials.ts";

/** How one pass gets to its model. `credential` and `env` are what enters the box. */
interface Access {
  harness: Harness;
  gated: boolean;
  credential: ModelKey | null;
  env: Record<string, string>;
  plan: Pick<PassPlan, "credential" | "api" | "network">;
  /** Infinite without a daily cap. */
  dayLeftUsd: number;
}

/** The pass's token in place of a key. It keeps the prefix by which Anthropic's kinds of key are told apart. */
const standIn = ({ name, value }: ModelKey): ModelKey => ({
  name,
  value: `${/^sk-ant-(oat|api)/.exec(value.trim())?.[0] ?? ""}${gatewayStandIns.token}`,
});

/** Takes a key for a pass, unless one is missing or all are paused, or the day's money is spent. */
export async function modelAccess(services: ProjectServices, role: Role): Promise<Access | Halt> {
  const { db, project, tokenPool, vault } = services;
  const agent = services.agents[role];
  const { keys, env, problem } = await credentialsFor(services, services, role);
  if (problem) return { end: "unauthorized", reason: `${problem.message}\n${problem.remedy}` };
  const day = await today(db);
  const capped = dailyCapReached(day);
  if (capped) return { end: "over_budget", reason: capped, followUp: "daily_cap" };
  const key = await tokenPool.take(agent.credentials);
  if (!key && keys.length > 0) {
    const reason = `${keys.map(({ name }) => name).join(", ")} ${keys.length === 1 ? "is" : "are"} paused.`;
    return { end: "limited", reason, resetsAt: pausedUntil(keys) };
  }
  // An add-on's pool has keys that the vault does not.
  if (key) await vault.keepSecret(key.name, key.value);
  const dayLeftUsd = (day.capUsd ?? Number.POSITIVE_INFINITY) - day.spentUsd;
  const { gated, boxEnv } = wayToModel(services, role, env);
  const plan = { credential: key?.name ?? null, api: null, network: project.network };
  const own = key ? agent.withKey(key.value) : agent;
  return key && gated && own.gated
    ? {
        harness: own.gated,
        gated: true,
        credential: standIn(key),
        env: boxEnv,
        plan: { ...plan, api: own.harness.api ?? null },
        dayLeftUsd,
      }
    : { harness: own.harness, gated: false, credential: key, env, plan, dayLeftUsd };
}
