import type { PassResult } from "../../core/contracts/jobs/effect.ts";
import type { PassPlan } from "../../core/contracts/jobs/pass.ts";
import { isEstimated } from "../../core/contracts/spending/defaults.ts";
import { knownCost, type ModelUsage } from "../../core/contracts/spending/gateway.ts";
import type { Seen } from "../../core/policy/spending/pass-end.ts";
import type { PassReport, Tokens } from "../../core/ports/harness.ts";
import { readPass, settlePass } from "../../db/passes/passes.ts";
import type { ProjectServices } from "../services.ts";
import type { Pass } from "./pass.ts";

function tokensOf(usage: ModelUsage[]): Tokens {
  const total = (kind: keyof Tokens): number => usage.reduce((sum, { tokens }) => sum + tokens[kind], 0);
  return {
    input: total("input"),
    cacheRead: total("cacheRead"),
    cacheWrite: total("cacheWrite"),
    output: total("output"),
  };
}

/**
 * Closes a pass's account, and tells the metrics sink. Behind the gateway only its meter counts, and what was
 * booked last stands if the box is gone. `report` is null if the agent never started.
 */
export async function settleUsage(
  services: ProjectServices,
  pass: Pass,
  plan: PassPlan,
  report: PassReport | null,
): Promise<Pick<PassResult, "costUsd" | "knownUsd" | "estimated" | "tokens"> & { seen: Seen }> {
  const { db, metricsSink } = services;
  const { owner, box, role, startedAt } = pass;
  const { model } = services.agents[role].settings;
  const last = plan.api && (await services.box.gateway?.read(box, String(pass.key), null));
  // No agent finishes without its model, so this one has found another way there.
  const wentAround = report?.end === "finished" && last?.usage.length === 0 && !last.trouble;
  const told = (!plan.api || wentAround) &&
    report && { costUsd: report.costUsd, tokens: report.tokens ?? null };
  const claimed = told && [
    { ...told, model: model ?? "", requests: report.turns ?? 0, tokens: told.tokens ?? tokensOf([]) },
  ];
  await settlePass(db, owner, pass.key, claimed || (last?.usage ?? []));
  const { usage = [], halt = null } = (await readPass(db, owner.id, pass.key)) ?? {};

  const dearestFirst = usage.toSorted((a, b) => (b.costUsd ?? 0) - (a.costUsd ?? 0));
  const models = told ? [{ model, ...told }] : dearestFirst;
  if (report) {
    await metricsSink
      .record({
        ...{ jobId: owner.id, key: pass.key, project: owner.project, card: owner.card ?? 0 },
        ...{ role, harness: plan.harness, startedAt, endedAt: Date.now() },
        models: models.length > 0 ? models : [{ model, tokens: null, costUsd: 0 }],
      })
      .catch((error) => services.warn(`Recording the metrics of the pass in ${box}`, error));
  }
  const seen = {
    requests: usage.reduce((sum, { requests }) => sum + requests, 0),
    trouble: last?.trouble ?? null,
    halt,
  };
  if (told) return { seen, costUsd: told.costUsd, tokens: told.tokens ?? undefined };
  const [known, tokens] = [knownCost(usage), tokensOf(usage)];
  const complete = usage.every(({ costUsd }) => costUsd !== null);
  const cost = complete ? { costUsd: known } : { costUsd: null, knownUsd: known };
  return { seen, tokens, ...cost, ...(isEstimated(usage) && { estimated: true }) };
}
