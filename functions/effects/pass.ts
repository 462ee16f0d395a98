import type { EffectOf, PassResult, Task } from "../../core/contracts/jobs/effect.ts";
import { reviewSchema, sizingSchema } from "../../core/contracts/jobs/verdicts.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import { findAnswer } from "../../core/formats/answer.ts";
import { leftOut } from "../../core/formats/work-notes.ts";
import { ranItsCourse } from "../../core/lifecycle/passes.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { spentMessage } from "../../core/policy/spending/budget.ts";
import { planPass, readPass } from "../../db/passes/passes.ts";
import { endOf } from "../passes/end.ts";
import { launchPass, neverRan, unmeteredPlan } from "../passes/launch.ts";
import { supplyGateway } from "../passes/meter.ts";
import { readingWith } from "../passes/reading.ts";
import { keepCheckpoints, saveSession } from "../passes/session.ts";
import { settleUsage } from "../passes/usage.ts";
import { commitWork, isReadOnly, isUncommittable } from "../passes/work.ts";
import { followCommand, troubleOf } from "./gates/commands.ts";
import { type Context, type Handler, knownSecrets } from "./handler.ts";

const PLAN_UNITS = 50_000;

function answerOf({ job }: Context, role: Task["role"], answer: string): Partial<PassResult> {
  if (role === "size") return { sizing: findAnswer(answer, sizingSchema) ?? undefined };
  if (role === "plan") return { plan: answer.trim().slice(0, PLAN_UNITS) };
  if (role !== "review") return {};
  const review = findAnswer(answer, reviewSchema);
  // An approval has to cover every criterion. A rejection stands by itself.
  return review && (review.verdict === "reject" || review.criteria.length >= job.criteria.length)
    ? { review }
    : {};
}

async function withWork(context: Context, effect: EffectOf<"pass">, result: PassResult): Promise<PassResult> {
  if (isReadOnly(effect.task)) return result;
  try {
    return { ...result, ...(await commitWork(context, effect)) };
  } catch (error) {
    if (error instanceof Refusal && error.code === "not_found")
      return { ...result, end: "lost", sequel: undefined, ...(await commitWork(context, effect, true)) };
    if (!isUncommittable(error)) throw error;
    const why = redact(explain(error), await knownSecrets(context));
    if (result.end === "box_failed" && !result.sequel)
      return {
        ...result,
        reason: `${result.reason}\n\nThe pass's work could not be committed, and was dropped.\n${why}`,
      };
    const all = `all that the ${effect.task.role} pass changed (${leftOut.oversized})`;
    // Collecting it again would fail in the same way. A new pass, which is told why, may do better. But it would most
    // likely be as large again, so about that a person is asked first.
    return {
      ...result,
      end: "unfinished",
      reason: `its work could not be committed, and was dropped.\n${why}`,
      ...(error instanceof Refusal &&
        error.code === "too_large" && { incomplete: true, leftOut: [all, ...(context.job.leftOut ?? [])] }),
    };
  }
}

export const pass: Handler<"pass"> = {
  run: launchPass,

  async follow(context, effect, watch) {
    const { db, job, open } = context;
    const stored = await readPass(db, job.id, open.key);
    // A pass that an earlier version launched has no plan.
    const plan = stored?.plan ?? unmeteredPlan(context, effect);
    if (!stored) await planPass(db, job.id, open.key, plan);
    const reader = context.agents[effect.task.role].harness.reader({
      maxTurns: effect.maxTurns,
      maxCostUsd: plan.api ? null : effect.maxCostUsd,
      resume: plan.resume ?? undefined,
    });
    const reading = readingWith(reader);
    const beside = [
      supplyGateway(context, effect, plan, reading.stop, (usage) => spentMessage(job, usage)),
      keepCheckpoints(context, effect, plan, reader, reading.lines),
    ];
    const ran = await followCommand(context, effect.box, watch, reading).finally(() => {
      reading.close();
      return Promise.all(beside.map((end) => end()));
    });

    const report = reader.report(ran.ending.end === "exited" ? ran.ending.code : null);
    const trouble = troubleOf(ran);
    const launched = !trouble || trouble.end === "lost";
    const { seen, ...usage } = await settleUsage(context, effect, plan, launched ? report : null);
    if (!launched) return { ...neverRan, ...trouble };

    const end =
      trouble && !reader.concluded() ? trouble : await endOf(context, effect, plan, { report, ran, seen });
    const answer = redact(report.answer, await knownSecrets(context));
    const refused = !ranItsCourse(end) && (plan.api ? seen.requests === 0 : usage.costUsd === 0);
    const result = await withWork(context, effect, {
      ...(report.end === "finished" && answerOf(context, effect.task.role, answer)),
      ...end,
      ...usage,
      head: null,
      // A harness that counts no turns still uses up the effort budget, one for each pass that it got to make.
      turns: refused ? 0 : (report.turns ?? 1),
    });
    const unresumable = result.end === "outage" && result.sequel === "again" && !seen.halt;
    if (ranItsCourse(result) || unresumable) await context.sessionStore.drop(job.id);
    else if (seen.requests > 0 || plan.resume) await saveSession(context, effect, plan, report.session);
    return result;
  },

  /** A pass that may be running is followed, which stops it and keeps its work. */
  readBack: async (context, { box }) => ((await context.box.list(box)).includes(box) ? "launched" : null),
};
