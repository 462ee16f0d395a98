import { saysNoCredit } from "../../core/policy/spending/vendor-errors.ts";
import type { Failure } from "./events.ts";
import { failedRequest, failure } from "./failures.ts";

/** Codex's errors have only a message. Those without an HTTP status are recognised by how they begin. */
const openings: readonly { end: Failure["end"]; pattern: RegExp }[] = [
  { end: "limited", pattern: /^(?:You.ve hit your usage limit|rate limit exceeded)/i },
  { end: "unauthorized", pattern: /^(?:Quota exceeded|To use Codex with your ChatGPT plan)/ },
  // OpenAI may also refuse a request within a stream that had started well.
  { end: "limited", pattern: /^stream disconnected before completion: Rate limit/ },
  { end: "outage", pattern: /^We.re currently experiencing high demand|^Selected model is at capacity/ },
  {
    end: "outage",
    pattern: /^(?:Connection failed|stream disconnected|request timed out|Error while reading)/,
  },
];

const status = /^(?:unexpected status|exceeded retry limit, last status:) (\d{3})\b/;

/** Matches "7:19 AM" for today, or else "Dec 26th, 2026 7:19 AM". */
const reset = /try again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)/i;
const minuteMs = 60_000;

function resetIn(message: string): number | null {
  const [, day, year, time] = reset.exec(message) ?? [];
  const date = day ? `${day}${year}` : new Date().toUTCString().slice(5, 16);
  // The seconds are cut off, so the limit may hold until that minute's end.
  return (time && Date.parse(`${date} ${time} UTC`) + minuteMs) || null;
}

export function codexFailure(message: string): Failure {
  const code = status.exec(message)?.[1];
  if (code) return failedRequest(Number(code), message);
  if (saysNoCredit(message)) return failure("unauthorized", message);
  const known = openings.find(({ pattern }) => pattern.test(message));
  return failure(known?.end ?? "unfinished", message, resetIn(message));
}
