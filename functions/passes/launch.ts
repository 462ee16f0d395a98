import { z } from "zod";
import type { PassResult } from "../../core/contracts/jobs/effect.ts";
import type { PassPlan } from "../../core/contracts/jobs/pass.ts";
import type { PassRequest } from "../../core/ports/harness.ts";
import { planPass } from "../../db/passes/passes.ts";
import { launchCommand } from "../boxes/command.ts";
import { wayFromBox } from "../boxes/spec.ts";
import type { ProjectServices } from "../services.ts";
import { modelAccess } from "./access.ts";
import { imagesToShow, launchWithAttachments, withFolder } from "./attachments.ts";
import { mcpServersFor } from "./mcp-servers.ts";
import { neverRan, type Pass } from "./pass.ts";
import { gistOf, resumingPrompt, sessionToResume } from "./session.ts";

/** Whether an earlier try has launched the pass, and died before it could record that. */
export const hasBox = async ({ box }: ProjectServices, id: string): Promise<boolean> =>
  (await box.list(id)).includes(id);

/** Launches the agent, unless a key is missing or paused, or the money is spent. */
export async function launchPass(services: ProjectServices, pass: Pass): Promise<PassResult | "launched"> {
  const { owner, key, box, role, maxTurns, maxCostUsd } = pass;
  const { settings } = services.agents[role];
  // In a box that is reused, starting again is harmless: the sandbox attaches to a key that it knows.
  if (pass.reusesBox && !(await hasBox(services, box))) return { ...neverRan, end: "interrupted" };
  if (!pass.reusesBox && !pass.launched && (await hasBox(services, box))) return "launched";
  if (maxCostUsd === 0) return { ...neverRan, end: "over_budget", reason: pass.overspent([]) };
  const mcpServers = await mcpServersFor(services, pass);
  if ("end" in mcpServers) return { ...neverRan, ...mcpServers };
  const access = await modelAccess(services, role);
  if ("end" in access) return { ...neverRan, ...access };

  const { harness, gated, dayLeftUsd } = access;
  const order = await pass.order();
  const { answerSchema, spec, timeoutMs, silenceMs, resuming, attachments = [] } = order;
  const saved = await sessionToResume(services, pass);
  const takesFiles = services.box.takesFiles === true;
  const { images, shown } = imagesToShow(takesFiles ? attachments : [], saved?.images);
  const plan: PassPlan = {
    ...access.plan,
    ...(dayLeftUsd < (maxCostUsd ?? Number.POSITIVE_INFINITY) && !gated && { dayLeftUsd }),
    harness: settings.harness,
    task: pass.taskDigest ?? "",
    prompt: gistOf(order),
    heard: resuming?.heard,
    images: shown,
    place: saved?.place ?? box,
    resume: saved?.session ?? null,
  };
  await planPass(services.db, owner, key, plan);
  const prompt = withFolder(saved ? resumingPrompt(saved, order) : order.prompt, attachments, takesFiles);
  await pass.keepPrompt?.(prompt);
  const request: PassRequest = {
    role,
    prompt,
    readOnly: !pass.changes && !pass.runsCommands,
    answerSchema: answerSchema ? z.toJSONSchema(answerSchema, { io: "input", target: "draft-7" }) : null,
    maxTurns,
    maxCostUsd: capForHarness(pass, plan),
    credential: access.credential,
    mcpServers,
    resume: saved?.session,
  };
  const launch = takesFiles
    ? launchWithAttachments(harness, { ...request, setUp: order.setUp }, attachments, images)
    : harness.launch(request);
  const agentBox = {
    ...spec,
    tools: [...new Set([...spec.tools, ...harness.tools])],
    hidden: harness.hidden,
    ...wayFromBox(spec, gated, settings.modelUrl),
    ...(mcpServers.some((server) => "url" in server) && { gateway: true }),
    ...(harness.tools.length > 0 && { place: plan.place }),
  };
  const command = {
    ...launch,
    timeoutMs,
    silenceMs,
    key: String(key),
    env: { ...access.env, ...launch.env },
    ...(saved && saved.box !== box && { home: Buffer.from(saved.files).toString("base64") }),
  };
  return launchCommand(services, agentBox, command, "agent");
}

/** Behind the gateway its prices count, and not those that a CLI has. So the CLI gets no cap there. */
export const capForHarness = ({ maxCostUsd }: Pass, { api, dayLeftUsd }: PassPlan): number | null =>
  api ? null : (dayLeftUsd ?? maxCostUsd);
