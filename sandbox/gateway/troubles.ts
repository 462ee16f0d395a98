import type { IncomingHttpHeaders } from "node:http";
import type { Trouble } from "../../core/contracts/spending/gateway.ts";
import { type Json, objectOf, parseObject } from "../../core/formats/json.ts";
import { isBillingCode, resetDateIn, usageLimitIn } from "../../core/policy/spending/vendor-errors.ts";

/** A CLI may sleep this long by itself. For a longer wait the factory stops the pass, and frees its slot. */
const LONGEST_RETRY_MS = 60_000;
const FURTHEST_RESET_MS = 32 * 24 * 60 * 60_000;
const LONGEST_REASON = 1000;

/** Anthropic reports an empty account as a plain 400. Other 400s may quote these words from the request, with a colon. */
const lowBalance = /^(?:Your )?credit balance is too low[^:]*$/i;

/** Maps an error inside a reply with status 200 to the status that it stands for, by its code or type. */
const statusByCode: [code: RegExp, status: number][] = [
  [/^(rate_limit_(exceeded|error|reached_error)|usage_limit_reached|too_many_requests)$/, 429],
  [/^(authentication_error|invalid_api_key)$/, 401],
  [/^permission_error$/, 403],
  [/^((api|server|timeout|(engine_)?overloaded)_error|server_is_overloaded|slow_down)$/, 500],
];

/** The first of these that gives a time in the future says when a limit ends. */
const resetHeaders: [name: string, time: (value: string, now: number) => number][] = [
  ["anthropic-ratelimit-unified-reset", (value) => Number(value) * 1000],
  ["retry-after-ms", (value, now) => now + Number(value)],
  ["retry-after", (value, now) => (/^[\d.]+$/.test(value) ? now + Number(value) * 1000 : Date.parse(value))],
  ["x-ratelimit-reset", (value) => Number(value) * (value.length > 10 ? 1 : 1000)],
];

/** Reads OpenAI's "try again in 28ms", "in 1m2.5s" or "in 35 seconds". An error in a stream has no header for it. */
function waitMsIn(message: string): number {
  const [, hours = 0, minutes = 0, rest = 0, unit] =
    /try again in (?:(\d+)h)?(?:(\d+)m(?!s))?(?:([\d.]+) ?(ms|s))?/i.exec(message) ?? [];
  return (Number(hours) * 60 + Number(minutes)) * 60_000 + Number(rest) * (unit === "ms" ? 1 : 1000);
}

function limit(reason: string, resets: (number | null)[], now: number): Trouble {
  const reset = resets.find((at) => at !== null && at > now);
  if (!reset) return { kind: "limited", reason, resetsAt: null, final: false };
  const resetsAt = Math.round(Math.min(reset, now + FURTHEST_RESET_MS));
  return { kind: "limited", reason, resetsAt, final: resetsAt - now > LONGEST_RETRY_MS };
}

/** Says what a reply's status means for the pass. Returns null if only that one request is at fault. */
export function troubleIn(status: number, headers: IncomingHttpHeaders, body: string): Trouble | null {
  const { message, code, type, details } = objectOf(parseObject(body).error);
  const said = typeof message === "string" ? message : body;
  const reason = `${status} ${said}`.slice(0, LONGEST_REASON).trim();
  const trouble = { reason, resetsAt: null, final: false };
  const now = Date.now();
  const resets = resetHeaders.map(([name, time]) => time(String(headers[name]), now));
  const words = usageLimitIn(said.trim());
  // A 400 may only be quoting the request, and then has more to say.
  const isSpent = status === 403 || status === 429 ? words !== undefined : words === said.trim();
  if (isSpent || objectOf(details).error_code === "enforced_spend_limit_reached")
    return { ...limit(reason, [resetDateIn(said), ...resets], now), final: true };
  if (status === 402 || lowBalance.test(said) || isBillingCode(code) || isBillingCode(type))
    return { ...trouble, kind: "unauthorized", final: true, noCredit: true };
  if (status === 401) return { ...trouble, kind: "unauthorized", final: true };
  // A 403 is not final, since it may concern only one model, which the CLI can do without.
  if (status === 403) return { ...trouble, kind: "unauthorized" };
  if (status === 408 || status >= 500) return { ...trouble, kind: "outage" };
  if (status !== 429) return null;
  return limit(reason, [...resets, now + waitMsIn(said)], now);
}

/** Some servers give the status itself as the code. An unknown error is taken for the request's own fault. */
export function statusOf({ code, type }: Json): number {
  if (/^[45]\d\d$/.test(String(code))) return Number(code);
  return statusByCode.find(([known]) => known.test(String(code)) || known.test(String(type)))?.[1] ?? 400;
}
