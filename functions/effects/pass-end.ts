import type { EffectOf } from "../../core/contracts/effect.ts";
import type { Halt, PassPlan } from "../../core/contracts/pass.ts";
import { LIMIT_WITHOUT_RESET_MS } from "../../core/lifecycle/passes.ts";
import type { PassReport } from "../../core/ports/harness.ts";
import { describeEnding } from "../box-spec.ts";
import { pausedUntil } from "../credentials.ts";
import type { Ran } from "../output.ts";
import type { Context } from "./handler.ts";
import { haltFor } from "./pass-meter.ts";
import type { Seen } from "./pass-usage.ts";

interface Witnesses {
  report: PassReport;
  ran: Ran;
  seen: Seen;
}

/** The worker's word comes first, then the gateway's, then the CLI's. Null if the pass finished. */
async function causeOf(
  context: Context,
  plan: PassPlan,
  { report, ran, seen }: Witnesses,
): Promise<Halt | null> {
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
  if (report.end !== "unfinished") return { end: report.end, reason: report.reason };
  const { ending, tail } = ran;
  const reason = `${ending.end === "exited" ? report.reason : describeEnding(ending)}\n${tail}`.trim();
  return plan.resume && seen.requests === 0 && ending.end === "exited"
    ? {
        end: "outage",
        reason: `The conversation could not be resumed, so a new one starts. ${reason}`,
        sequel: "again",
      }
    : { end: "unfinished", reason };
}

/** How a pass ended. At a limit its key is paused, for every job, and the next key takes over if there is one. */
export async function endOf(
  context: Context,
  { task }: EffectOf<"pass">,
  plan: PassPlan,
  witnesses: Witnesses,
): Promise<Halt | { end: "finished" }> {
  const { tokenPool, agents } = context;
  const cause = await causeOf(context, plan, witnesses);
  if (!cause) return { end: "finished" };
  const { credentials } = agents[task.role];
  const name = plan.credential ?? (await tokenPool.keys(credentials))[0]?.name;
  if (cause.end === "unauthorized") {
    const remedy = `Replace it with "beeverforge credential set ${name}", then resume.`;
    return { ...cause, reason: `The model's vendor refused ${name}: ${cause.reason}\n${remedy}` };
  }
  if (cause.end !== "limited" || !name) return cause;
  const now = Date.now();
  await tokenPool.pause(
    name,
    cause.resetsAt && cause.resetsAt > now ? cause.resetsAt : now + LIMIT_WITHOUT_RESET_MS,
  );
  const resetsAt = pausedUntil(await tokenPool.keys(credentials));
  return resetsAt === null ? { ...cause, sequel: "again" } : { ...cause, resetsAt };
}
