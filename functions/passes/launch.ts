import { z } from "zod";
import type { EffectOf, PassResult, Task } from "../../core/contracts/jobs/effect.ts";
import type { PassPlan } from "../../core/contracts/jobs/pass.ts";
import { reviewSchema, sizingSchema } from "../../core/contracts/jobs/verdicts.ts";
import { limits } from "../../core/contracts/limits.ts";
import { spentMessage } from "../../core/policy/spending/budget.ts";
import { planPass } from "../../db/passes/passes.ts";
import { boxSpec, wayFromBox } from "../box-spec.ts";
import { keyOf, startCommand } from "../effects/gates/commands.ts";
import type { Context } from "../effects/handler.ts";
import { promptFor } from "../prompts/prompt.ts";
import { modelAccess } from "./access.ts";
import { digest, resumingPrompt, sessionToResume, taskDigest } from "./session.ts";
import { isReadOnly } from "./work.ts";

const answerSchemas: Partial<Record<Task["role"], z.ZodType>> = { size: sizingSchema, review: reviewSchema };

export const neverRan = { head: null, costUsd: 0, turns: 0 };

export const unmeteredPlan = (context: Context, effect: EffectOf<"pass">): PassPlan => ({
  harness: context.agents[effect.task.role].settings.harness,
  credential: null,
  api: null,
  task: taskDigest(context, effect),
  prompt: "",
  place: effect.box,
  resume: null,
});

/** Launches the agent, unless a key is missing or paused, or the day's money is spent. */
export async function launchPass(
  context: Context,
  effect: EffectOf<"pass">,
): Promise<PassResult | "launched"> {
  const { db, job, open, project, agents } = context;
  const { box, task, commit, maxTurns, maxCostUsd } = effect;
  // An earlier try at this effect may have launched the agent, on terms that have changed since.
  if (!open.launched && (await context.box.list(box)).includes(box)) return "launched";

  if (maxCostUsd === 0) return { ...neverRan, end: "over_budget", reason: spentMessage(job) };
  const access = await modelAccess(context, task.role);
  if ("end" in access) {
    const reason = access.end === "unauthorized" ? `${access.reason}\nThen resume.` : access.reason;
    return { ...neverRan, ...access, reason };
  }
  const { harness, gated, dayLeftUsd } = access;
  const prompt = await promptFor(context, task);
  const saved = await sessionToResume(context, effect);
  const plan: PassPlan = {
    ...unmeteredPlan(context, effect),
    ...access.plan,
    ...(dayLeftUsd < (maxCostUsd ?? Number.POSITIVE_INFINITY) && !gated && { dayLeftUsd }),
    prompt: digest(prompt),
    ...(saved && { place: saved.place, resume: saved.session }),
  };
  await planPass(db, job.id, open.key, plan);

  const schema = answerSchemas[task.role];
  const launch = harness.launch({
    role: task.role,
    prompt: saved ? resumingPrompt(saved, prompt) : prompt,
    readOnly: isReadOnly(task),
    answerSchema: schema ? z.toJSONSchema(schema, { io: "input", target: "draft-7" }) : null,
    maxTurns,
    // The gateway's prices count, not those that a CLI has.
    maxCostUsd: gated ? null : (plan.dayLeftUsd ?? maxCostUsd),
    credential: access.credential,
    resume: saved?.session,
  });
  const spec = boxSpec(project, job.pin.manifest, {
    id: box,
    baseBranch: job.pin.baseBranch,
    base: job.base,
    commit,
  });
  // Every role's, so that an image in which the reviewer cannot run is refused before any work is paid for.
  const tools = [...new Set(Object.values(agents).flatMap((each) => each.harness.tools))];
  return startCommand(
    context,
    {
      ...spec,
      tools,
      hidden: harness.hidden,
      tolerateSetupFailure: commit !== job.base || job.despite?.redBase === true,
      ...wayFromBox(spec, gated, agents[task.role].settings.modelUrl),
      ...(harness.tools.length > 0 && { place: plan.place }),
    },
    {
      ...launch,
      env: { ...access.env, ...launch.env },
      key: keyOf(context),
      timeoutMs: limits.passMs,
      silenceMs: limits.silenceMs,
      ...(saved && { home: Buffer.from(saved.files).toString("base64") }),
    },
  );
}
