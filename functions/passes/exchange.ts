import type { BoxSpec } from "../../core/contracts/boxes/box.ts";
import { type Adviser, boxOfExchange, type Exchange, roleOf } from "../../core/contracts/exchange.ts";
import type { PassResult } from "../../core/contracts/jobs/effect.ts";
import { isPinned, type Job } from "../../core/contracts/jobs/job.ts";
import { limits } from "../../core/contracts/limits.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import { isEstimated } from "../../core/contracts/spending/defaults.ts";
import { knownCost } from "../../core/contracts/spending/gateway.ts";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { estimateNote, marked } from "../../core/formats/spend.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { findCard } from "../../db/board/cards.ts";
import type { Db } from "../../db/connect.ts";
import { findExchange, updateExchange } from "../../db/exchanges/exchanges.ts";
import { readJob } from "../../db/jobs/journal.ts";
import { addWork } from "../../db/work/queue.ts";
import { defaultTip, isManifestProblem, readBase } from "../base/branch.ts";
import { followOrRestart, readCommand, type Watch } from "../boxes/command.ts";
import { boxSpec } from "../boxes/spec.ts";
import { restoreWork } from "../effects/commits.ts";
import { additionsFor } from "../prompts/additions.ts";
import { forProject, knownSecrets, type ProjectServices, type WorkerServices } from "../services.ts";
import type { Try, WorkOutcome } from "../work/kind.ts";
import { followPass } from "./follow.ts";
import { hasBox, launchPass } from "./launch.ts";
import { neverRan, type Order, type Pass } from "./pass.ts";

// The passes that an exchange owns. Nothing that they write is kept, and they take no slot.

const PROBLEM_UNITS = 4000;

/** A job's replaced credentials are forgotten when it ends. If its work held one, nothing would mask it in an answer. */
const isSafeToQuote = ({ activity, change: { inspected }, head }: Job): boolean =>
  !activity.outcome || (inspected?.commit === head && inspected.secrets.length === 0);

/** A card's work while it has a job that is not merged, and else the base branch as it is now. */
async function codeFor(
  services: ProjectServices,
  { card }: Exchange,
): Promise<Pick<BoxSpec, "base" | "commit">> {
  const { db, project } = services;
  const jobId = card && (await findCard(db, project.name, card))?.jobId;
  const job = jobId ? await readJob(db, jobId) : null;
  if (job && isPinned(job) && !job.merged && isSafeToQuote(job)) {
    await restoreWork({ ...services, job });
    return { base: job.base, commit: job.head };
  }
  const { base } = await readBase(services).catch(async (error) => {
    if (!isManifestProblem(error)) throw error;
    return { base: (await defaultTip(services)).tip };
  });
  return { base, commit: base };
}

async function orderOf(services: ProjectServices, adviser: Adviser, exchange: Exchange): Promise<Order> {
  const at = { id: boxOfExchange(exchange), ...(await codeFor(services, exchange)) };
  const spec = boxSpec(services.project, loadManifest("").manifest, at);
  const additions = await additionsFor(services.mirror, at.base, roleOf(exchange.purpose));
  const { prompt, answerSchema } = await adviser.brief(exchange, additions);
  return {
    prompt: redact(prompt, await knownSecrets(services)),
    answerSchema,
    spec,
    timeoutMs: limits.rolePassMs,
    silenceMs: null,
  };
}

type Terms = Pick<Pass, "order" | "maxTurns" | "maxCostUsd" | "runsCommands">;

function passOf(services: ProjectServices, exchange: Exchange, terms: Terms): Pass {
  const at = { box: boxOfExchange(exchange), key: exchange.pass };
  const { maxCostUsd } = terms;
  return {
    ...at,
    ...terms,
    owner: exchange,
    role: roleOf(exchange.purpose),
    startedAt: Date.now(),
    launched: exchange.launched === exchange.pass,
    taskDigest: null,
    read: (watch, reading) => readCommand(services, at, watch, reading),
    overspent(usage) {
      const estimated = isEstimated(usage);
      const spent = marked(`$${knownCost(usage).toFixed(2)}`, estimated);
      return `The pass has spent ${spent}, and may spend $${maxCostUsd}.${estimated ? `\n${estimateNote}` : ""}`;
    },
  };
}

type Said = Pick<PassResult, "costUsd" | "estimated"> & ({ answer: string } | { problem: string });

/** Launches the exchange's present pass, or attaches to it, and follows it to its end. */
export async function runPass(
  services: ProjectServices,
  exchange: Exchange,
  terms: Terms,
  watch: Watch,
): Promise<Said> {
  const pass = passOf(services, exchange, terms);
  async function start(launched: boolean): Promise<PassResult | "launched"> {
    if (watch.ending.aborted && (launched || !(await hasBox(services, pass.box))))
      return { ...neverRan, end: "unfinished", reason: "It was no longer needed." };
    const result = await launchPass(services, { ...pass, launched });
    if (result === "launched") await updateExchange(services.db, exchange, { launched: pass.key });
    return result;
  }
  // A pass that may have been launched is only ever followed, so none is paid for twice.
  const first = pass.launched ? "launched" : await start(false);
  const result: PassResult & { answer?: string } =
    first === "launched"
      ? await followOrRestart(
          () => followPass(services, pass, watch),
          () => start(true),
        )
      : first;
  if (result.end === "finished") return { answer: "", ...result };
  if (result.end === "interrupted") return { ...result, problem: "It was no longer needed." };
  const reason = "reason" in result ? result.reason : "Its box was lost.";
  return { ...result, problem: reason.replace(/, then resume\.$/, ".") };
}

function advise(given: ProjectServices, adviser: Adviser, exchange: Exchange, watch: Watch): Promise<Said> {
  // Reading needs no `setup` and no services, and a broken one may be the very thing to explain.
  const project = { ...given.project, services: {}, setupCredentials: [], gateCredentials: [] };
  const services = { ...given, project };
  const order = (): Promise<Order> => orderOf(services, adviser, exchange);
  const terms = { order, maxTurns: limits.roleTurns, maxCostUsd: project.roleMaxCostUsd };
  return runPass(services, exchange, terms, watch);
}

/** A diagnosis is of no use once its wait has ended. */
const isMoot = async (db: Db, { jobId, waitId }: Exchange): Promise<boolean> =>
  jobId !== null && (await readJob(db, jobId))?.activity.wait?.id !== waitId;

type Judge = Pick<Adviser, "judge">;

/** Stores what a pass cost, together with what is made of its answer. */
export async function storeSaid(
  services: WorkerServices,
  adviser: Judge,
  id: string,
  outcome: Said,
): Promise<void> {
  const { db } = services;
  const exchange = await findExchange(db, id);
  if (!exchange) return;
  const { jobId, project, costUsd } = exchange;
  const secrets = await knownSecrets(services);
  const changes: Partial<Exchange> =
    "problem" in outcome
      ? { state: "failed", problem: outcome.problem.slice(0, PROBLEM_UNITS) }
      : adviser.judge(exchange, outcome.answer, (text) => redact(text, secrets));
  const dropped = !changes.reply && (await isMoot(db, exchange));
  await db.transaction(async (tx) => {
    await updateExchange(tx, exchange, {
      costUsd: costUsd === null || outcome.costUsd === null ? null : costUsd + outcome.costUsd,
      ...(outcome.estimated && { estimated: true }),
      ...(dropped ? { state: "dropped", problem: null } : changes),
    });
    if (jobId && changes.reply) await addWork(tx, "ask", { key: jobId, project });
  });
}

type ExchangeKind = "diagnosis" | "question" | "lesson" | "wish";

const outcomeOf = (exchange: Exchange | null): WorkOutcome<ExchangeKind> => ({
  problem: !exchange || exchange.state === "failed" ? "It gave no answer." : null,
});

/** Runs passes until the exchange is answered, has failed or is dropped. Called again, it attaches to the present pass. */
export async function answerExchange(
  services: WorkerServices,
  adviser: Adviser,
  { input, closing, renewed }: Try<ExchangeKind>,
): Promise<WorkOutcome<ExchangeKind>> {
  for (;;) {
    const exchange = await findExchange(services.db, input.exchange);
    if (exchange?.state !== "open") return outcomeOf(exchange);
    // The journal renews a diagnosis when its wait ends.
    const ending = (await isMoot(services.db, exchange)) ? AbortSignal.abort() : renewed;
    const ofProject = await forProject(services, exchange.project);
    await storeSaid(
      services,
      adviser,
      exchange.id,
      await advise(ofProject, adviser, exchange, { closing, ending }),
    );
    await ofProject.box.remove(boxOfExchange(exchange));
  }
}

/** For an exchange whose pass could not be launched or followed. */
export async function failExchange(
  services: WorkerServices,
  adviser: Judge,
  { input }: Pick<Try<ExchangeKind>, "input">,
  error: unknown,
): Promise<WorkOutcome<ExchangeKind>> {
  const id = input.exchange;
  if (!(error instanceof Refusal)) services.warn(`The pass of ${id}`, error);
  const exchange = await findExchange(services.db, id);
  const costUsd = exchange?.launched === exchange?.pass ? null : 0;
  if (exchange?.state === "open")
    await storeSaid(services, adviser, id, { problem: explain(error), costUsd });
  return outcomeOf(await findExchange(services.db, id));
}
