import { randomUUID, sign, verify } from "node:crypto";
import type { Answer } from "../core/contracts/jobs/wait.ts";
import type { Rollback } from "../core/contracts/releases/production.ts";

export interface Sealed {
  payload: string;
  signature: string;
}

/** From signing to storing. What is stored stays good however long the worker is down. */
const LIFETIME_MS = 10 * 60_000;

interface Kinds {
  answer: Answer;
  rollback: Rollback;
}

// The label keeps a signature made for one kind from ever passing as another.
const signed = (kind: keyof Kinds, payload: string): Buffer =>
  Buffer.from(`beeverforge ${kind} 1\n${payload}`);

/** What makes a seal good for one use, and only if it is stored soon. */
export const once = (): Pick<Answer, "expiresAt" | "nonce"> => ({
  expiresAt: Date.now() + LIFETIME_MS,
  nonce: randomUUID(),
});

/** Signs with the installation's Ed25519 key, which only the API's process holds. */
export function seal(content: Kinds[keyof Kinds], privateKey: string): Sealed {
  const payload = JSON.stringify(content);
  const kind = "jobId" in content ? "answer" : "rollback";
  return { payload, signature: sign(null, signed(kind, payload), privateKey).toString("base64") };
}

/** What was sealed, or null if it is not exactly what was signed. */
export function unseal<K extends keyof Kinds>(
  kind: K,
  { payload, signature }: Sealed,
  publicKey: string,
): Kinds[K] | null {
  return verify(null, signed(kind, payload), publicKey, Buffer.from(signature, "base64"))
    ? JSON.parse(payload)
    : null;
}

/** What was sealed, or why it may not be acted on. Expiry is judged by when it was stored, so an outage loses nothing. */
export function honour<K extends keyof Kinds>(
  kind: K,
  stored: Sealed & { storedAt: Date },
  publicKey: string,
): Kinds[K] | string {
  const content = unseal(kind, stored, publicKey);
  if (!content) return "its seal does not match it";
  return stored.storedAt.getTime() > content.expiresAt ? "its seal had expired" : content;
}
