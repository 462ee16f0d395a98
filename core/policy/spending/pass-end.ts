import type { Ending } from "../../contracts/boxes/box.ts";
import type { PassResult } from "../../contracts/jobs/effect.ts";
import type { Halt, PassPlan } from "../../contracts/jobs/pass.ts";
import type { Trouble } from "../../contracts/spending/gateway.ts";
import { describeEnding } from "../../formats/endings.ts";
import { LIMIT_WITHOUT_RESET_MS } from "../../lifecycle/passes.ts";
import type { PassReport } from "../../ports/harness.ts";
import { redact } from "../secrets/secrets.ts";
import { saysNoCredit } from "./vendor-errors.ts";

// How a pass ended, and what that means for its key.

const NO_CREDIT_PAUSE_MS = 60 * 60_000;

type Failure = Halt | { end: "box_failed"; reason: string; followUp?: "memory" };
export type JudgedEnd = (Failure | { end: "finished" }) & Pick<PassResult, "untimed">;

/** What the gateway and the worker saw of a pass, apart from what its CLI says. */
export interface Seen {
  /** Those that cost anything. */
  requests: number;
  trouble: Trouble | null;
  halt: Halt | null;
}

export interface Witnesses {
  report: PassReport;
  ending: Ending;
  /** The last lines of its output. */
  tail: string;
  seen: Seen;
  costUsd: number | null;
  secrets: string[];
}

export interface KeyState {
  name: string;
  pausedUntil: number | null;
}

/** When the first of these keys can be used again. Null if one can now. */
export function pausedUntil(keys: KeyState[]): number | null {
  const until = Math.min(...keys.map((key) => key.pausedUntil ?? 0));
  return keys.length > 0 && until > 0 ? until : null;
}

/** Why a request that failed at the gateway stops its pass. */
export function haltFor({ kind, resetsAt, noCredit, ...trouble }: Trouble, secrets: string[]): Halt {
  const reason = redact(trouble.reason, secrets);
  return kind === "limited"
    ? { end: kind, reason, resetsAt }
    : { end: kind, reason, ...(noCredit && { noCredit }) };
}

/** The worker's word comes first, then the gateway's, then the CLI's. Null if the pass finished. */
export function causeOf(
  plan: PassPlan,
  { report, ending, tail, seen, costUsd, secrets }: Witnesses,
): Failure | null {
  // Another pass would only write as much again.
  if (ending.end === "out_of_disk")
    return { end: "box_failed", reason: `${describeEnding(ending)}\nThen resume.\n\n${tail}`.trim() };
  // An unknown CLI may well exit with 0 after it was refused.
  if (report.end === "finished" && !seen.trouble?.final) return null;
  if (seen.halt) return seen.halt;
  if (seen.trouble && report.end !== "over_budget") return haltFor(seen.trouble, secrets);
  if (report.end === "finished") return null;

  // What the gateway did not see pauses no key.
  if (report.end === "limited")
    return plan.api
      ? { end: "outage", reason: report.reason }
      : { end: "limited", reason: report.reason, resetsAt: report.resetsAt };
  if (report.end === "unauthorized")
    return { end: report.end, reason: report.reason, noCredit: !plan.api && saysNoCredit(report.reason) };
  // The daily cap needs no person. The next pass finds it reached and sleeps, or goes on if it has been raised.
  if (report.end === "over_budget" && plan.dayLeftUsd && (costUsd ?? 0) >= plan.dayLeftUsd)
    return { end: report.end, reason: report.reason, followUp: "again" };
  if (report.end !== "unfinished") return { end: report.end, reason: report.reason };

  if (ending.end === "exited" && ending.outOfMemory)
    return { end: "box_failed", reason: "The box ran out of memory.", followUp: "memory" };
  const reason = `${ending.end === "exited" ? report.reason : describeEnding(ending)}\n${tail}`.trim();
  return plan.resume && seen.requests === 0 && ending.end === "exited"
    ? {
        end: "outage",
        reason: `The conversation could not be resumed, so a new one starts. ${reason}`,
        followUp: "again",
      }
    : { end: "unfinished", reason };
}

/**
 * At a limit the pass's key is paused, for every job, and the next key takes over if there is one. A key without credit
 * is paused too, unless it is the last: then a person is asked, and their `resume` has to find it free.
 */
export function withKeys(
  cause: Failure,
  { credential }: PassPlan,
  keys: KeyState[],
  now: number,
): { end: JudgedEnd; pause?: { name: string; until: number } } {
  const name = credential ?? keys[0]?.name;
  if (cause.end === "unauthorized") {
    const { end, noCredit } = cause;
    const reason = `The model's vendor refused ${name}: ${cause.reason}`;
    if (noCredit && name && keys.some((key) => key.name !== name && key.pausedUntil === null))
      return { end: { end, reason, followUp: "again" }, pause: { name, until: now + NO_CREDIT_PAUSE_MS } };
    const remedy = `${noCredit ? "Add credit or raise its spend limit, or replace" : "Replace"} it with "beeverforge credential set ${name}", then resume.`;
    return { end: { end, reason: `${reason}\n${remedy}` } };
  }
  if (cause.end !== "limited") return { end: cause };

  const told = cause.resetsAt !== null && cause.resetsAt > now ? cause.resetsAt : null;
  const limited = { ...cause, untimed: told === null };
  if (!name) return { end: limited };
  const until = told ?? now + LIMIT_WITHOUT_RESET_MS;
  const resetsAt = pausedUntil(
    keys.map((key) =>
      key.name === name ? { name, pausedUntil: Math.max(until, key.pausedUntil ?? 0) } : key,
    ),
  );
  return {
    end: { ...limited, ...(resetsAt === null ? { followUp: "again" } : { resetsAt }) },
    pause: { name, until },
  };
}
