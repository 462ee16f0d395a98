import { z } from "zod";
import type { Call } from "../actions/action.ts";
import {
  draftCardSchema,
  type Exchange,
  exchangeStates,
  purposes,
  requirementSchema,
} from "../core/contracts/exchange.ts";
import { personRoles } from "../core/contracts/people.ts";
import { estimatedField } from "../core/contracts/views.ts";
import { redact } from "../core/policy/secrets/secrets.ts";
import type { Db } from "../db/connect.ts";
import { failureInWords } from "./failures.ts";
import { hasExpired, roleToConfirm } from "./tech-lead/proposals.ts";

export const exchangeViewSchema = z.object({
  id: z.string(),
  project: z.string(),
  card: z.int().nullable(),
  purpose: z.enum(purposes),
  wait: z.int().nullable().describe("The wait that a diagnosis is about"),
  person: z.string().nullable(),
  said: z.string(),
  state: z.enum(exchangeStates),
  problem: z.string().nullable().describe("Why it failed, in full"),
  failure: z.string().nullable().describe("The same, in words for people"),
  text: z.string().nullable().describe("The answer. Of a diagnosis, what happened"),
  why: z.string().nullable(),
  proposal: z
    .object({
      action: z.string(),
      input: z.record(z.string(), z.unknown()),
      label: z.string(),
      detail: z.string().nullable(),
      state: z.enum(["open", "confirmed", "expired"]),
      role: z.enum(personRoles).describe("The role that it takes to confirm it"),
    })
    .nullable(),
  questions: z.array(z.string()),
  overlaps: z.array(z.object({ card: z.int(), why: z.string() })),
  draft: z.object({ requirement: requirementSchema.nullable(), cards: z.array(draftCardSchema) }).nullable(),
  confirmedBy: z.string().nullable(),
  costUsd: z.number().nullable().describe("Null when unknown"),
  estimated: estimatedField,
  at: z.iso.datetime(),
});
export type ExchangeView = z.infer<typeof exchangeViewSchema>;

export async function exchangeView(db: Db, exchange: Exchange): Promise<ExchangeView> {
  const { reply, state, problem, confirmedBy, waitId, createdAt } = exchange;
  const standing = async () =>
    confirmedBy ? "confirmed" : (await hasExpired(db, exchange)) ? "expired" : "open";
  return {
    ...exchange,
    wait: waitId,
    problem: state === "failed" ? problem : null,
    failure: state === "failed" ? failureInWords(problem ?? "") : null,
    text: reply?.text ?? null,
    why: reply?.why ?? null,
    proposal: reply?.proposal
      ? { ...reply.proposal, state: await standing(), role: roleToConfirm(reply.proposal) }
      : null,
    questions: reply?.questions ?? [],
    overlaps: reply?.overlaps ?? [],
    draft: reply?.draft ?? null,
    at: createdAt.toISOString(),
  };
}

export const exchangeViews = (db: Db, exchanges: Exchange[]): Promise<ExchangeView[]> =>
  Promise.all(exchanges.map((exchange) => exchangeView(db, exchange)));

export const saidField = z
  .string()
  .trim()
  .min(1, "Write something first")
  .max(20_000, "Keep it to 20,000 characters");

export const keyField = z
  .string()
  .min(1)
  .max(200)
  .optional()
  .describe("Makes the call safe to repeat: the same key and text are taken, and paid for, once");

/** What a person typed, fit to be stored and sent to a model. */
export const withoutSecrets = async ({ vault }: Call, said: string): Promise<string> =>
  redact(said, await vault.secrets());
