import { resetDateIn, saysNoCredit, usageLimitIn } from "../../core/policy/spending/vendor-errors.ts";
import type { Failure } from "./events.ts";
import { head } from "./excerpts.ts";

const longestReason = 1000;

function endFor(status: number | null, message: string): Failure["end"] {
  if (status === null || status === 408 || status >= 500) return "outage";
  if (usageLimitIn(message)) return "limited";
  // Vendors answer 429 both for "slow down" and for an empty account. Only the first is cured by waiting.
  if ([401, 402, 403].includes(status) || saysNoCredit(message)) return "unauthorized";
  return status === 429 ? "limited" : "unfinished";
}

export function failure(end: Failure["end"], message: string, resetsAt: number | null = null): Failure {
  const reason = head(message, longestReason);
  return end === "limited" ? { end, reason, resetsAt: resetDateIn(message) ?? resetsAt } : { end, reason };
}

/** Classifies a failed model request by its status, which is null if there was no answer, and the vendor's message. */
export function failedRequest(status: number | null, message: string, waitMs: number | null = null): Failure {
  return failure(endFor(status, message), message, waitMs === null ? null : Math.round(Date.now() + waitMs));
}
