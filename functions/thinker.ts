import { sourceOf } from "../adapters/git/bundles.ts";
import type { BoxSpec } from "../core/contracts/boxes/box.ts";
import { boxOfExchange, type Exchange, roleOf } from "../core/contracts/exchange.ts";
import { isPinned, type Job } from "../core/contracts/jobs/job.ts";
import { limits } from "../core/contracts/limits.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { loadManifest } from "../core/formats/manifest/manifest.ts";
import { redact } from "../core/policy/secrets/secrets.ts";
import type { Brief, Interruptions, Thinker, Thought } from "../core/ports/thinker.ts";
import { findCard } from "../db/board/cards.ts";
import { updateExchange } from "../db/exchanges/exchanges.ts";
import { readJob } from "../db/jobs/journal.ts";
import { planPass, readPass } from "../db/passes/passes.ts";
import { readProject } from "../db/projects/projects.ts";
import { defaultTip, isManifestProblem, readBase } from "./base-branch.ts";
import { boxSpec, describeEnding, wayFromBox } from "./box-spec.ts";
import { keyOf, killOn } from "./effects/gates/commands.ts";
import { knownSecrets } from "./effects/handler.ts";
import { restoreWork } from "./effects/work.ts";
import { readOutput } from "./output.ts";
import { modelAccess } from "./passes/access.ts";
import { endOf } from "./passes/end.ts";
import { supplyGateway } from "./passes/meter.ts";
import { readingWith } from "./passes/reading.ts";
import type { PassContext, PassOrder } from "./passes/terms.ts";
import { settleUsage } from "./passes/usage.ts";
import type { Services } from "./services.ts";

/** A job's replaced credentials are forgotten when it ends. If its work held one, nothing would mask it in an answer. */
const isSafeToQuote = ({ outcome, change, head }: Job): boolean =>
  outcome === null || (change?.commit === head && change.secrets.length === 0);

/** A card's work while it has a job that is not merged, and else the base branch as it is now. */
async function codeFor(context: PassContext, { card }: Exchange): Promise<Pick<BoxSpec, "base" | "commit">> {
  const { db, project } = context;
  const jobId = card && (await findCard(db, project.name, card))?.jobId;
  const job = jobId ? await readJob(db, jobId) : null;
  if (job && isPinned(job) && !job.merged && isSafeToQuote(job)) {
    await restoreWork({ ...context, job });
    return { base: job.base, commit: job.head };
  }
  const { base } = await readBase(context).catch(async (error) => {
    if (!isManifestProblem(error)) throw error;
    return { base: (await defaultTip(context)).tip };
  });
  return { base, commit: base };
}

/** Gives the reason, if the pass cannot start. */
async function launch(
  context: PassContext,
  order: PassOrder,
  exchange: Exchange,
  brief: Brief,
): Promise<string | null> {
  const { db, project, box, mirror } = context;
  const { role } = order.task;
  const access = await modelAccess(context, role);
  if ("end" in access) return access.reason;
  const { harness, gated, credential } = access;
  const code = await codeFor(context, exchange);
  const unresumed = { task: "", prompt: "", place: order.box, resume: null };
  await planPass(db, exchange.id, exchange.pass, {
    ...unresumed,
    ...access.plan,
    harness: context.agents[role].settings.harness,
  });
  const command = harness.launch({
    ...brief,
    role,
    credential,
    readOnly: true,
    maxTurns: limits.roleTurns,
    maxCostUsd: gated ? null : order.maxCostUsd,
  });
  // Reading needs no `setup` and no services, and a broken one may be the very thing to explain.
  const spec = boxSpec({ ...project, services: {} }, loadManifest("").manifest, { id: order.box, ...code });
  await box.start(
    {
      ...spec,
      tools: harness.tools,
      hidden: harness.hidden,
      ...wayFromBox(spec, gated, context.agents[role].settings.modelUrl),
    },
    {
      ...command,
      env: { ...access.env, ...command.env },
      key: keyOf(context),
      timeoutMs: limits.rolePassMs,
      silenceMs: null,
    },
    sourceOf(mirror),
  );
  return null;
}

async function follow(
  context: PassContext,
  order: PassOrder,
  { closing, ending }: Interruptions,
): Promise<Thought | "not started"> {
  const { db, job, open, box } = context;
  const plan = (await readPass(db, job.id, open.key))?.plan;
  if (!plan) return "not started";
  const reader = context.agents[order.task.role].harness.reader({
    maxTurns: limits.roleTurns,
    maxCostUsd: plan.api ? null : order.maxCostUsd,
  });
  const secrets = await knownSecrets(context);
  const reading = readingWith(reader);
  const endSupply = supplyGateway(context, order, plan, reading.stop);
  const spare = killOn(context, order.box, [ending, reading.kill]);
  const ran = await readOutput(box.follow(order.box, keyOf(context), closing), secrets, reading).finally(
    () => {
      spare();
      reading.close();
      return endSupply();
    },
  );
  if (ran.ending.end === "not_started") return "not started";
  if (ran.ending.end === "box_failed") return { problem: describeEnding(ran.ending), costUsd: 0 };

  const report = reader.report(ran.ending.end === "exited" ? ran.ending.code : null);
  const { seen, costUsd, estimated } = await settleUsage(context, order, plan, report);
  const end = await endOf(context, order, plan, { report, ran, seen });
  return end.end === "finished"
    ? { answer: redact(report.answer, secrets), costUsd, estimated }
    : { problem: redact(end.reason, secrets).replace(/, then resume\.$/, "."), costUsd, estimated };
}

/** Runs the passes of the tech-lead and the product role, with the keys, the gateway and the meter of any pass. */
export function createThinker(services: Services): Thinker {
  const { db } = services;
  const portsFor = async ({ project }: Exchange) => services.portsOf(await readProject(db, project));

  return {
    async think(exchange, brief, signals) {
      const { id, project, card, pass } = exchange;
      const context: PassContext = {
        ...services,
        ...(await portsFor(exchange)),
        job: { id, project, card: card ?? 0 },
        open: { key: pass, startedAt: Date.now() },
      };
      const order = {
        box: boxOfExchange(exchange),
        task: { role: roleOf(exchange.purpose) },
        maxCostUsd: context.project.roleMaxCostUsd,
      };
      // A pass that may have been launched is only ever followed, so none is paid for twice.
      if (exchange.launched === pass || (await context.box.list(order.box)).includes(order.box)) {
        const thought = await follow(context, order, signals);
        if (thought !== "not started") return thought;
      }
      const problem = signals.ending.aborted
        ? "It was no longer needed."
        : await launch(context, order, exchange, await brief());
      if (problem) return { problem, costUsd: 0 };
      await updateExchange(db, exchange, { launched: pass });
      const thought = await follow(context, order, signals);
      if (thought !== "not started") return thought;
      throw new Refusal("unavailable", "The sandbox restarted before the pass began.", "Ask again.");
    },
    forget: async (exchange) => (await portsFor(exchange)).box.remove(boxOfExchange(exchange)),
  };
}
