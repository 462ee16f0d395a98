import type { PassResult } from "../../core/contracts/jobs/effect.ts";
import type { Halt, PassPlan } from "../../core/contracts/jobs/pass.ts";
import { LIMIT_WITHOUT_RESET_MS } from "../../core/lifecycle/passes.ts";
import { saysNoCredit } from "../../core/policy/spending/vendor-errors.ts";
import type { PassReport } from "../../core/ports/harness.ts";
import { describeEnding } from "../box-spec.ts";
import { pausedUntil } from "../credentials.ts";
import type { Ran } from "../output.ts";
import { haltFor } from "./meter.ts";
import type { PassContext, PassOrder } from "./terms.ts";
import type { Seen } from "./usage.ts";

const NO_CREDIT_PAUSE_MS = 60 * 60_000;

const outOfMemory = { end: "box_failed", reason: "The box ran out of memory.", sequel: "memory" } as const;

type BoxEnd = { end: "box_failed"; reason: string; sequel?: "memory" };

type End = (Halt | BoxEnd | { end: "finished" }) & Pick<PassResult, "untimed">;

interface Witnesses {
  report: PassReport;
  ran: Ran;
  seen: Seen;
}

/** The worker's word comes first, then the gateway's, then the CLI's. Null if the pass finished. */
async function causeOf(
  context: PassContext,
  plan: PassPlan,
  { report, ran, seen }: Witnesses,
): Promise<Halt | BoxEnd | null> {
  // Another pass would only write as much again.
  if (ran.ending.end === "out_of_disk")
    return { end: "box_failed", reason: `${describeEnding(ran.ending)}\nThen resume.\n\n${ran.tail}`.trim() };
  // An unknown CLI may well exit with 0 after it was refused.
  if (report.end === "finished" && !seen.trouble?.final) return null;
  if (seen.halt) return seen.halt;
  if (seen.trouble && report.end !== "over_budget") return haltFor(context, seen.trouble);
  if (report.end === "finished") return null;
  // What the gateway did not see pauses no key.
  if (report.end === "limited")
    return plan.api
      ? { end: "outage", reason: report.reason }
      : { end: "limited", reason: report.reason, resetsAt: report.resetsAt };
  if (report.end === "unauthorized")
    return { end: report.end, reason: report.reason, noCredit: !plan.api && saysNoCredit(report.reason) };
  if (report.end !== "unfinished") return { end: report.end, reason: report.reason };
  const { ending, tail } = ran;
  if (ending.end === "exited" && ending.outOfMemory) return outOfMemory;
  const reason = `${ending.end === "exited" ? report.reason : describeEnding(ending)}\n${tail}`.trim();
  return plan.resume && seen.requests === 0 && ending.end === "exited"
    ? {
        end: "outage",
        reason: `The conversation could not be resumed, so a new one starts. ${reason}`,
        sequel: "again",
      }
    : { end: "unfinished", reason };
}

/**
 * How a pass ended. At a limit its key is paused, for every job, and the next key takes over if there is one.
 * So is a key without credit, except the last: that one is for a person, whose `resume` has to find it free.
 */
export async function endOf(
  context: PassContext,
  { task }: PassOrder,
  plan: PassPlan,
  witnesses: Witnesses,
): Promise<End> {
  const { tokenPool, agents } = context;
  const cause = await causeOf(context, plan, witnesses);
  if (!cause) return { end: "finished" };
  const { credentials } = agents[task.role];
  const keys = await tokenPool.keys(credentials);
  const name = plan.credential ?? keys[0]?.name;
  const now = Date.now();
  if (cause.end === "unauthorized") {
    const { end, noCredit } = cause;
    const reason = `The model's vendor refused ${name}: ${cause.reason}`;
    if (noCredit && name && keys.some((key) => key.name !== name && key.pausedUntil === null)) {
      await tokenPool.pause(name, now + NO_CREDIT_PAUSE_MS);
      return { end, reason, sequel: "again" };
    }
    const remedy = `${noCredit ? "Add credit, or replace" : "Replace"} it with "beeverforge credential set ${name}", then resume.`;
    return { end, reason: `${reason}\n${remedy}` };
  }
  if (cause.end !== "limited") return cause;
  const told = cause.resetsAt !== null && cause.resetsAt > now ? cause.resetsAt : null;
  const limited = { ...cause, untimed: told === null };
  if (!name) return limited;
  await tokenPool.pause(name, told ?? now + LIMIT_WITHOUT_RESET_MS);
  const resetsAt = pausedUntil(await tokenPool.keys(credentials));
  return resetsAt === null ? { ...limited, sequel: "again" } : { ...limited, resetsAt };
}
