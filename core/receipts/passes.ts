import type { JournalEntry } from "../contracts/jobs/fact.ts";
import type { PassPlan } from "../contracts/jobs/pass.ts";
import type { Cost, PassRecord } from "../contracts/receipts.ts";
import { knownCost, type ModelUsage } from "../contracts/spending/gateway.ts";
import { stepsOf } from "./journal.ts";

/** A job's journal, and the rows that its passes have in the table of passes. */
export interface StoredJob {
  id: string;
  journal: JournalEntry[];
  passes: { key: number; plan: PassPlan; usage: ModelUsage[] }[];
}

/** A model's name comes from the agent's own requests, which could carry any text. */
const MODEL_NAME = /^[\w.:/@+[\]-]{1,100}$/;

export function totalOf(parts: { cost: Cost }[]): Cost {
  const knownUsd = Number(parts.reduce((sum, { cost }) => sum + cost.knownUsd, 0).toFixed(6));
  const usd = parts.every(({ cost }) => cost.usd !== null) ? knownUsd : null;
  return { usd, knownUsd, estimated: parts.some(({ cost }) => cost.estimated) };
}

/** Every pass that ran. One that was launched and left no result has an unknown cost. */
export function passesOf({ id, journal, passes }: StoredJob): PassRecord[] {
  const results = new Map(stepsOf(journal, "pass").map(({ key, result }) => [key, result]));
  return journal.flatMap(({ seq, fact }) => {
    const [result, row] = [results.get(seq), passes.find(({ key }) => key === seq)];
    if (fact.type !== "started" || !(result || row)) return [];
    const usage = row?.usage ?? [];
    return {
      job: id,
      role: fact.name,
      agent: row?.plan.harness ?? null,
      models: [...new Set(usage.map(({ model }) => model).filter((model) => MODEL_NAME.test(model)))],
      metered: Boolean(row?.plan.api),
      cost: {
        usd: result?.costUsd ?? null,
        knownUsd: result?.costUsd ?? result?.knownUsd ?? knownCost(usage),
        estimated: result?.estimated ?? false,
      },
    };
  });
}
