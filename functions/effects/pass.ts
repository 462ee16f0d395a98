import { z } from "zod";
import type { EffectOf, PassResult, Task } from "../../core/contracts/effect.ts";
import { limits } from "../../core/contracts/limits.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import { reviewSchema, sizingSchema } from "../../core/contracts/verdicts.ts";
import { findAnswer } from "../../core/formats/answer.ts";
import { redact } from "../../core/policy/secrets.ts";
import type { PassEnd, PassReport } from "../../core/ports/harness.ts";
import { boxSpec, describeEnding } from "../box-spec.ts";
import { credentialsFor } from "../credentials.ts";
import type { Ran } from "../output.ts";
import { promptFor } from "../prompts/prompt.ts";
import { followCommand, keyOf, startCommand, troubleOf } from "./commands.ts";
import { type Context, type Handler, knownSecrets } from "./handler.ts";
import { readingWith } from "./pass-reading.ts";
import { commitWork, isUncommittable } from "./pass-work.ts";

const PLAN_UNITS = 50_000;

const readOnlyRoles: Task["role"][] = ["size", "plan", "review"];
const answerSchemas: Partial<Record<Task["role"], z.ZodType>> = { size: sizingSchema, review: reviewSchema };

const neverRan = { head: null, costUsd: 0, turns: 0 };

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

function endOf(report: PassReport, { ending, tail }: Ran, credential: string | undefined): PassEnd {
  if (report.end === "finished") return { end: "finished" };
  if (report.end === "limited") return { end: "limited", reason: report.reason, resetsAt: report.resetsAt };
  if (report.end === "unauthorized") {
    const remedy = `Replace it with "beeverforge credential set ${credential}", then resume.`;
    return {
      end: "unauthorized",
      reason: `The model's vendor refused ${credential}: ${report.reason}\n${remedy}`,
    };
  }
  if (report.end !== "unfinished") return { end: report.end, reason: report.reason };
  const reason = ending.end === "exited" ? report.reason : describeEnding(ending);
  return { end: "unfinished", reason: `${reason}\n${tail}`.trim() };
}

async function withWork(context: Context, effect: EffectOf<"pass">, result: PassResult): Promise<PassResult> {
  if (readOnlyRoles.includes(effect.task.role)) return result;
  try {
    return { ...result, head: await commitWork(context, effect) };
  } catch (error) {
    if (error instanceof Refusal && error.code === "not_found") return { ...result, end: "lost" };
    if (!isUncommittable(error)) throw error;
    // Collecting it again would fail in the same way. A new pass, which is told why, may do better.
    return {
      ...result,
      end: "unfinished",
      reason: `its work could not be committed, and was dropped.\n${explain(error)}`,
    };
  }
}

export const pass: Handler<"pass"> = {
  async run(context, { box, task, commit, maxTurns, maxCostUsd }) {
    const { job, project, agents } = context;
    const { harness } = agents[task.role];
    const { credential, env, problem } = await credentialsFor(context.vault, context, task.role);
    const pausedUntil = credential?.pausedUntil?.getTime() ?? 0;
    if (problem || pausedUntil > Date.now()) {
      // An earlier try at this effect may have launched the agent before things changed.
      if (!context.open.launched && (await context.box.list()).includes(box)) return "launched";
      return problem
        ? { ...neverRan, end: "unauthorized", reason: `${problem.message}\n${problem.remedy}\nThen resume.` }
        : { ...neverRan, end: "limited", reason: `${credential?.name} is paused.`, resetsAt: pausedUntil };
    }
    const schema = answerSchemas[task.role];
    const launch = harness.launch({
      role: task.role,
      prompt: await promptFor(context, task),
      readOnly: readOnlyRoles.includes(task.role),
      answerSchema: schema ? z.toJSONSchema(schema, { io: "input", target: "draft-7" }) : null,
      maxTurns,
      maxCostUsd,
      credential,
    });
    const spec = boxSpec(project, job.pin.manifest, {
      id: box,
      baseBranch: job.pin.baseBranch,
      base: job.base,
      commit,
    });
    // Every role's, so that an image in which the reviewer cannot run is refused before any work is paid for.
    const tools = [...new Set(Object.values(agents).flatMap((agent) => agent.harness.tools))];
    return startCommand(
      context,
      {
        ...spec,
        tools,
        hidden: harness.hidden,
        tolerateSetupFailure: commit !== job.base || job.despite?.redBase === true,
      },
      {
        ...launch,
        env: { ...env, ...launch.env },
        key: keyOf(context),
        timeoutMs: limits.passMs,
        silenceMs: limits.silenceMs,
      },
    );
  },

  async follow(context, effect, watch) {
    const reader = context.agents[effect.task.role].harness.reader(effect);
    const reading = readingWith(reader);
    const ran = await followCommand(context, effect.box, watch, reading).finally(reading.close);
    const trouble = troubleOf(ran);
    if (trouble && trouble.end !== "lost") return { ...neverRan, ...trouble };

    const report = reader.report(ran.ending.end === "exited" ? ran.ending.code : null);
    const { credential } = await credentialsFor(context.vault, context, effect.task.role);
    if (report.end === "limited" && report.resetsAt && credential) {
      await context.vault.pause(credential.name, new Date(report.resetsAt));
    }
    const answer = redact(report.answer, await knownSecrets(context));
    return withWork(context, effect, {
      ...(report.end === "finished" && answerOf(context, effect.task.role, answer)),
      ...(trouble && !reader.concluded() ? trouble : endOf(report, ran, credential?.name)),
      head: null,
      costUsd: report.costUsd,
      // A harness that counts no turns still uses up the effort budget, one for each pass.
      turns: report.turns ?? 1,
      tokens: report.tokens,
    });
  },

  /** A pass that may be running is followed, which stops it and keeps its work. */
  readBack: async (context, { box }) => ((await context.box.list()).includes(box) ? "launched" : null),
};
