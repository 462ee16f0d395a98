// Tokens and keys that come with a project's settings. They are stored only once the project is.

import { z } from "zod";
import type { Check } from "../../core/contracts/projects/check.ts";
import { credentialNameSchema, type Project } from "../../core/contracts/projects/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Call } from "../action.ts";
import { credentialActions, refuseUnfitKey } from "./credentials.ts";

const setCredential = credentialActions["credential.set"];

export const secretFields = {
  secrets: z
    .record(credentialNameSchema, setCredential.input.shape.value)
    .default({})
    .describe("Credentials by name. They are tried first, and stored only if the project is saved"),
  replaceSecrets: z.boolean().default(false).describe("Whether those may replace stored values"),
};

export interface Secrets {
  secrets: Record<string, string>;
  replaceSecrets: boolean;
}

export async function refuseOverwriting(
  { vault }: Call,
  { secrets, replaceSecrets }: Secrets,
): Promise<void> {
  if (replaceSecrets || Object.keys(secrets).length === 0) return;
  const lost = (await vault.all()).find(({ name, value }) => (secrets[name] ?? value) !== value);
  if (!lost) return;
  throw new Refusal(
    "conflict",
    `There is already a credential ${lost.name}, with another value.`,
    "Leave this empty to use that one, or choose to replace it.",
  ).at(`secrets.${lost.name}`);
}

/** One that is not stored yet is left to the project's checks. */
export async function refuseUnfitSigningKey(
  { vault }: Call,
  { signingKey: name }: Project,
  { secrets }: Secrets,
): Promise<void> {
  const value = name && (secrets[name] ?? (await vault.all()).find((it) => it.name === name)?.value);
  if (name && value) await refuseUnfitKey(name, value, "signingKey");
}

/** The project as the worker is to try it. */
export const onTrial = ({ vault }: Call, project: Project, { secrets }: Secrets): Project => ({
  ...project,
  trialSecrets: Object.entries(secrets).map(([name, value]) => ({
    name,
    encrypted: vault.cipher.encrypt(name, value),
  })),
});

/** Points a forge's or tracker's refusal at the field of the token that it names. */
export function ofToken(refusal: Refusal, tokens: string[], { secrets }: Secrets): Refusal {
  const name = tokens.find((it) => refusal.remedy.includes(`credential set ${it}`)) ?? tokens[0];
  if (!name) return refusal;
  if (!(name in secrets)) return refusal.at(`secrets.${name}`);
  const needs = refusal.remedy.replace(/ Set it with: .*/, "");
  return new Refusal(refusal.code, refusal.message, `${needs} Nothing was stored.`).at(`secrets.${name}`);
}

/** A new token that can read but not write is no better than a wrong one. */
export function refuseWeakToken(checks: Check[], tokens: string[], { secrets }: Secrets): void {
  if (!tokens.some((name) => name in secrets)) return;
  for (const { name, status, message, remedy } of checks)
    if (status === "failed" && /^(forge|tracker), /.test(name))
      throw new Refusal("forbidden", message, remedy);
}

/** Gives the checks that storing them has not put right. */
export async function storeSecrets(
  call: Call,
  { secrets, replaceSecrets }: Secrets,
  checks: Check[],
): Promise<Check[]> {
  for (const [name, value] of Object.entries(secrets))
    await setCredential.run(call, { name, value, replace: replaceSecrets });
  return checks.filter(({ credentials = [] }) => !credentials.some((name) => name in secrets));
}
