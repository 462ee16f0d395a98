import { createHmac } from "node:crypto";
import { z } from "zod";
import { Refusal } from "../../core/contracts/refusal.ts";
import { hashOf, newToken } from "../../db/people/people.ts";
import { type Issued, issueOnce, type NewToken, type Retryable } from "../../db/people/retryable-tokens.ts";
import type { Call } from "../action.ts";

export const keyField = z
  .string()
  .regex(/^[\w-]{1,100}$/, "Use up to 100 letters, digits, - and _")
  .optional()
  .describe("Makes a retry safe: for a day, the same call with the same key gives the same answer");

/** With the key, its sender could fetch the secret again, so the audit log must not have it. */
export const withoutKey = <T extends { key?: string }>({ key: _, ...rest }: T): Omit<T, "key"> => rest;

/** A key belongs to the API token that sent it, or to the person in a browser. */
export const keyHashOf = ({ person }: Call, key: string): string =>
  hashOf(JSON.stringify([person.login, person.token?.id, key]));

/**
 * Only a secret's hash is stored, so a retry cannot read it back and has to arrive at it again. The time of its making
 * goes into it, so that a secret which has ended never comes back.
 */
export function retryable(call: Call, request: object, key = newToken()): Retryable {
  const keyHash = keyHashOf(call, key);
  return {
    keyHash,
    secretAt: (createdAt) =>
      `bf_${createHmac("sha256", call.sealPrivateKey)
        .update(JSON.stringify([key, keyHash, request, createdAt]))
        .digest("base64url")}`,
  };
}

/** `request` is what was asked for. The same request with the same key gives the same token. */
export async function issue(call: Call, token: NewToken, request: object, key?: string): Promise<Issued> {
  const issued = await issueOnce(call.db, token, retryable(call, [token.kind, request], key));
  if (issued) return issued;
  throw new Refusal(
    "conflict",
    "That key has been used for another request, or more than a day ago.",
    "Send a new key.",
  ).at("key");
}
