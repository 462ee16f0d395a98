import type { IncomingHttpHeaders } from "node:http";
import type { Trouble } from "../../core/contracts/gateway.ts";
import { objectOf, parseObject } from "./protocols.ts";

/** A CLI may sleep this long by itself. A longer wait is the factory's, which gives the slot away meanwhile. */
const LONGEST_RETRY_MS = 60_000;
const FURTHEST_RESET_MS = 32 * 24 * 60 * 60_000;
const LONGEST_REASON = 1000;

/** Vendors answer 429 for an empty account too, and tell it apart only by these codes. */
const outOfCredit = ["insufficient_quota", "exceeded_current_quota_error", "billing_error"];

/** The first of these that gives a time in the future says when a limit ends. */
const resetHeaders: [name: string, time: (value: string, now: number) => number][] = [
  ["anthropic-ratelimit-unified-reset", (value) => Number(value) * 1000],
  ["retry-after-ms", (value, now) => now + Number(value)],
  ["retry-after", (value, now) => (/^[\d.]+$/.test(value) ? now + Number(value) * 1000 : Date.parse(value))],
  ["x-ratelimit-reset", (value) => Number(value) * (value.length > 10 ? 1 : 1000)],
];

/** What a reply's status means for the pass. Null where only that one request is at fault. */
export function troubleIn(status: number, headers: IncomingHttpHeaders, body: string): Trouble | null {
  const { message, code, type } = objectOf(parseObject(body).error);
  const reason = `${status} ${typeof message === "string" ? message : body}`.slice(0, LONGEST_REASON).trim();
  const trouble = { reason, resetsAt: null, final: false };
  if (status === 401 || status === 402 || outOfCredit.some((it) => it === code || it === type))
    return { ...trouble, kind: "unauthorized", final: true };
  // It may concern one model only, which the CLI can do without.
  if (status === 403) return { ...trouble, kind: "unauthorized" };
  if (status === 408 || status >= 500) return { ...trouble, kind: "outage" };
  if (status !== 429) return null;
  const now = Date.now();
  const reset = resetHeaders.map(([name, time]) => time(String(headers[name]), now)).find((at) => at > now);
  if (reset === undefined) return { ...trouble, kind: "limited" };
  const resetsAt = Math.round(Math.min(reset, now + FURTHEST_RESET_MS));
  return { kind: "limited", reason, resetsAt, final: resetsAt - now > LONGEST_RETRY_MS };
}
