// A request whose reply is lost may have succeeded. These helpers make it safe for the person to try again.

import { useRef, useState } from "react";
import type { RefusalCode } from "../../../core/contracts/refusal.ts";
import type { InputOf } from "../../../main/client.ts";
import { asRefusal, call } from "../api/call.ts";
import { randomKey } from "../api/random-key.ts";
import { readDraft, writeDraft } from "../ui/forms/drafts.ts";

/** This storage key holds the request for a token that may exist though nobody saw it. It survives a reload. */
const UNSEEN = "unseen-token";

const isLost = (error: unknown): boolean => asRefusal(error).code === "unavailable";

/** Returns an idempotency key for a create, and a function that replaces it for the next create. */
export function useKey(): [string, () => void] {
  const [key, setKey] = useState(randomKey);
  return [key, () => setKey(randomKey())];
}

/**
 * Retries a request that is refused with `code` if it has already succeeded. After a lost reply, that refusal may only
 * mean that the first try worked, and `ifDone` finds out.
 */
export function useRetry(
  code: RefusalCode,
): (send: () => Promise<unknown>, ifDone: () => Promise<unknown>) => Promise<void> {
  const wasLost = useRef(false);
  return async (send, ifDone) => {
    try {
      await send();
    } catch (error) {
      wasLost.current ||= isLost(error);
      if (!wasLost.current || asRefusal(error).code !== code) throw error;
      await ifDone().catch((later) => Promise.reject(isLost(later) ? later : error));
    }
    wasLost.current = false;
  };
}

/** Settles when the latest request for a token has had its reply, or has lost it. */
let making: Promise<unknown> = Promise.resolve();

export async function revokeUnseenToken(): Promise<void> {
  await making;
  const key = readDraft(UNSEEN)?.requestKey;
  if (!key) return;
  await call("token.revoke", { key }).catch(
    (error) => asRefusal(error).code === "not_found" || Promise.reject(error),
  );
  if (readDraft(UNSEEN)?.requestKey === key) writeDraft(UNSEEN, null, null);
}

/** Repeating a request after a lost reply gives the same token. A different request first revokes that token. */
export async function makeToken(request: InputOf<"token.create">): Promise<string> {
  const text = JSON.stringify(request);
  const isRetry = readDraft(UNSEEN)?.text === text;
  if (!isRetry) {
    await revokeUnseenToken();
    writeDraft(UNSEEN, text, null);
  }
  const reply = call("token.create", { ...request, key: readDraft(UNSEEN)?.requestKey ?? undefined });
  const forget = (): void => writeDraft(UNSEEN, null, null);
  making = reply.then(forget, (error) => isRetry || isLost(error) || forget());
  return (await reply).token;
}
