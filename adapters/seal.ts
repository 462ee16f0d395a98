import { sign, verify } from "node:crypto";
import type { Answer } from "../core/contracts/wait.ts";

export interface Sealed {
  payload: string;
  signature: string;
}

// The label keeps a signature made for anything else from ever passing as an answer.
const signed = (payload: string): Buffer => Buffer.from(`beeverforge answer 1\n${payload}`);

/** Signs an answer with the installation's Ed25519 key, which only the API's process holds. */
export function seal(answer: Answer, privateKey: string): Sealed {
  const payload = JSON.stringify(answer);
  return { payload, signature: sign(null, signed(payload), privateKey).toString("base64") };
}

/** The answer, or null if it is not exactly what was signed. */
export function unseal({ payload, signature }: Sealed, publicKey: string): Answer | null {
  return verify(null, signed(payload), publicKey, Buffer.from(signature, "base64"))
    ? JSON.parse(payload)
    : null;
}
