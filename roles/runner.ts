import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { type Exchange, type Purpose, roleOf } from "../core/contracts/exchange.ts";
import { explain, Refusal } from "../core/contracts/refusal.ts";
import { withoutAddressSecrets } from "../core/formats/address-secrets.ts";
import { findAnswer } from "../core/formats/answer.ts";
import type { Brief, Interruptions, Thinker, Thought } from "../core/ports/thinker.ts";
import { type Database, type Db, isOutage } from "../db/connect.ts";
import { findExchange, openExchanges, updateExchange } from "../db/exchanges/exchanges.ts";
import { markUnannounced } from "../db/jobs/jobs.ts";
import { readJob } from "../db/jobs/journal.ts";
import { listProjects } from "../db/projects/projects.ts";
import { NO_VALID_ANSWER } from "./failures.ts";
import { defectScript, wishScript } from "./product/scripts.ts";
import { cut, InvalidAnswer, type Script } from "./script.ts";
import { diagnosisScript, questionScript } from "./tech-lead/scripts.ts";

/** They take no slot, so this is what keeps them from crowding a machine. */
const AT_ONCE = 2;
const MOST_PASSES = 2;
const OUTAGE_TRIES = 30;
const RETRY_MS = 1000;

const scripts: Record<Purpose, Script> = {
  diagnosis: diagnosisScript,
  question: questionScript,
  wish: wishScript,
  defect: defectScript,
};

export interface Workshop extends Pick<Database, "db" | "locks"> {
  thinker: Thinker;
  warn(what: string, error: unknown): void;
}

const isMoot = async (db: Db, { jobId, waitId }: Exchange): Promise<boolean> =>
  jobId !== null && (await readJob(db, jobId))?.wait?.id !== waitId;

async function briefFor(db: Db, exchange: Exchange): Promise<Brief> {
  const { schema, brief } = scripts[exchange.purpose];
  const { sections, sightings } = withoutAddressSecrets(await brief(db, exchange), await listProjects(db));
  await updateExchange(db, exchange, { sightings });
  const again = exchange.problem ? [`## Your last answer was not valid\n\n${exchange.problem}`] : [];
  return {
    prompt: `${[`Role: ${roleOf(exchange.purpose)}`, ...sections, ...again].join("\n\n")}\n`,
    answerSchema: z.toJSONSchema(schema, { io: "input", target: "draft-7" }),
  };
}

function misfitOf(text: string, schema: z.ZodType): string {
  const last = findAnswer(text, z.looseObject({}));
  const error = last && schema.safeParse(last).error;
  return error ? cut(z.prettifyError(error), 2000) : "It held no JSON object.";
}

function outcomeOf(exchange: Exchange, thought: Thought): Partial<Exchange> {
  if ("problem" in thought) return { state: "failed", problem: cut(thought.problem, 4000) };
  const { schema, reply } = scripts[exchange.purpose];
  try {
    const answer = findAnswer(thought.answer, schema);
    if (answer === null) throw new InvalidAnswer(misfitOf(thought.answer, schema));
    return { state: "answered", problem: null, reply: reply(answer, exchange) };
  } catch (error) {
    if (!(error instanceof InvalidAnswer)) throw error;
    return exchange.pass < MOST_PASSES
      ? { pass: exchange.pass + 1, problem: error.message }
      : { state: "failed", problem: `${NO_VALID_ANSWER} ${error.message}` };
  }
}

async function thinkPatiently(
  { db, thinker, warn }: Workshop,
  id: string,
  signals: Interruptions,
): Promise<Thought | null> {
  for (let tries = 1; ; tries++) {
    const exchange = await findExchange(db, id);
    if (exchange?.state !== "open") return null;
    try {
      return await thinker.think(exchange, () => briefFor(db, exchange), signals);
    } catch (error) {
      signals.closing.throwIfAborted();
      if (!(error instanceof Refusal)) warn(`The pass of ${id}`, error);
      const passing = error instanceof Refusal ? error.code === "unavailable" : isOutage(error);
      if (!passing || tries === OUTAGE_TRIES)
        return { problem: explain(error), costUsd: exchange.launched === exchange.pass ? null : 0 };
      await sleep(RETRY_MS, null, { signal: signals.closing });
    }
  }
}

async function carryOut(workshop: Workshop, id: string, signals: Interruptions): Promise<void> {
  const { db, locks, thinker } = workshop;
  for (;;) {
    const thought = await thinkPatiently(workshop, id, signals);
    const exchange = await findExchange(db, id);
    if (!thought || !exchange) return;
    const { jobId, project, card } = exchange;
    const costUsd =
      exchange.costUsd === null || thought.costUsd === null ? null : exchange.costUsd + thought.costUsd;
    const outcome = outcomeOf(exchange, thought);
    const dropped = !outcome.reply && (await isMoot(db, exchange));
    await updateExchange(db, exchange, {
      costUsd,
      ...(thought.estimated && { estimated: true }),
      ...(dropped ? { state: "dropped", problem: null } : outcome),
    });
    // Under the announcer's lock, or it might mark as told what it had read a moment before.
    if (jobId && card && outcome.reply)
      await locks.hold("announce", () => markUnannounced(db, { id: jobId, project, card }));
    await thinker.forget(exchange);
  }
}

/** Works through the open exchanges. `scan` starts those that there is room for, and ends needless diagnoses. */
export function createRunner(workshop: Workshop): { scan(): Promise<void>; close(): Promise<void> } {
  const { db, locks, warn } = workshop;
  const closing = new AbortController();
  const running = new Map<string, { unasked: boolean; ending: AbortController; done: Promise<unknown> }>();

  /** False if another worker has it. */
  const begin = ({ id, person }: Exchange, ending: AbortController): Promise<boolean> =>
    new Promise((taken) => {
      const done = locks
        .tryHold(`exchange ${id}`, () => {
          taken(true);
          return carryOut(workshop, id, { closing: closing.signal, ending: ending.signal });
        })
        .catch((error) => closing.signal.aborted || warn(`Exchange ${id}`, error))
        .finally(() => {
          running.delete(id);
          taken(false);
        });
      running.set(id, { ending, done, unasked: person === null });
    });

  return {
    async scan() {
      for (const exchange of await openExchanges(db)) {
        const known = running.get(exchange.id);
        // One place is kept for what people ask.
        const crowded = exchange.person === null && [...running.values()].some(({ unasked }) => unasked);
        if (!known && (crowded || running.size >= AT_ONCE)) continue;
        const ending = known?.ending ?? new AbortController();
        if (await isMoot(db, exchange)) ending.abort();
        if (!known) await begin(exchange, ending);
      }
    },
    async close() {
      closing.abort();
      await Promise.all([...running.values()].map(({ done }) => done));
    },
  };
}
