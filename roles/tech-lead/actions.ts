import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { action, type Call, cardFields, nothing, projectField, whole } from "../../actions/action.ts";
import { perform } from "../../actions/catalog.ts";
import type { Exchange } from "../../core/contracts/exchange.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { readCard } from "../../db/board/cards.ts";
import {
  addExchange,
  countLeadExchanges,
  exchangeId,
  findExchange,
  leadExchanges,
  updateExchange,
} from "../../db/exchanges/exchanges.ts";
import { readJob } from "../../db/jobs/journal.ts";
import { readProject } from "../../db/projects/projects.ts";
import {
  exchangeView,
  exchangeViewSchema,
  exchangeViews,
  keyField,
  saidField,
  withoutSecrets,
} from "../views.ts";
import { reportLesson } from "./lessons.ts";
import { hasExpired } from "./proposals.ts";
import { makeRound } from "./rounds.ts";
import { retryTime } from "./rules.ts";

const SHOWN = 30;
const PATIENCE_MS = 10_000;
const POLL_MS = 200;

const about = {
  project: projectField,
  card: cardFields.card.optional().describe("Without it, the project as a whole"),
};
const ofExchange = z.strictObject({ id: z.string().regex(/^\w{1,40}$/, "Give the id that lead.ask gave") });

async function readExchange({ db }: Call, id: string): Promise<Exchange> {
  const exchange = await findExchange(db, id);
  if (exchange) return exchange;
  throw new Refusal(
    "not_found",
    `The tech-lead has said nothing under the id ${id}.`,
    "Check the id, or ask again.",
  );
}

async function confirm(call: Call, id: string): Promise<void> {
  const exchange = await readExchange(call, id);
  const proposal = exchange.reply?.proposal;
  if (!proposal)
    throw new Refusal("conflict", "That answer proposes nothing.", "There is nothing to confirm.");
  if (exchange.confirmedBy)
    throw new Refusal(
      "conflict",
      `${exchange.confirmedBy} has confirmed that already.`,
      "Nothing new was done.",
    );
  if (await hasExpired(call.db, exchange))
    throw new Refusal(
      "conflict",
      "That proposal has expired, since things have moved on.",
      "Ask the tech-lead again.",
    );
  await perform(call, proposal.action, proposal.input);
  await updateExchange(call.db, exchange, { confirmedBy: call.person.login });
  await reportLesson(call.db, call.publicUrl, id);
}

export const techLeadActions = {
  "lead.ask": action({
    summary: "Ask the tech-lead about a card or a project. It costs a pass, and lead.answer waits for it",
    role: "operator",
    input: z.strictObject({ ...about, question: saidField, key: keyField }),
    output: exchangeViewSchema,
    audit: ({ project, card }) => ({ project, card }),
    async run(call, { project, card, question, key }) {
      const { db, person } = call;
      await readProject(db, project);
      if (card) await readCard(db, project, card);
      const said = await withoutSecrets(call, question);
      const asked = { project, card, said, purpose: "question", person: person.login } as const;
      const id = await addExchange(db, asked, exchangeId(key, asked));
      return exchangeView(db, await readExchange(call, id));
    },
  }),

  "lead.answer": action({
    summary: "One question with its answer. While it is open, this waits up to ten seconds for it",
    role: "viewer",
    input: ofExchange,
    output: exchangeViewSchema,
    async run(call, { id }) {
      const deadline = Date.now() + PATIENCE_MS;
      for (; Date.now() < deadline; await sleep(POLL_MS)) {
        const exchange = await readExchange(call, id);
        if (exchange.state !== "open") return exchangeView(call.db, exchange);
      }
      const problem = await call.taskProblem();
      if (problem)
        throw new Refusal(
          "unavailable",
          problem,
          "The question is kept, and the panel shows its answer once the worker is back.",
        );
      return exchangeView(call.db, await readExchange(call, id));
    },
  }),

  "lead.thread": action({
    summary: "The tech-lead's latest diagnoses and answers on a card or a project, oldest first",
    role: "viewer",
    tool: true,
    input: z.strictObject({ ...about, limit: z.int32().positive().default(SHOWN) }),
    output: z.object({
      exchanges: z.array(exchangeViewSchema),
      earlier: z.int().optional().describe("How many older ones `limit` left out, if any"),
      retryAt: z.iso.datetime().nullable().describe("When a rule tries the card's stopped job again"),
    }),
    async run({ db }, { project, card = null, limit }) {
      await readProject(db, project);
      const jobId = card && (await readCard(db, project, card)).jobId;
      const job = jobId ? await readJob(db, jobId) : null;
      const retryAt = job && (await retryTime(db, job));
      const exchanges = await leadExchanges(db, project, card, limit);
      const earlier = (await countLeadExchanges(db, project, card)) - exchanges.length;
      return {
        // Waits are numbered within their job.
        exchanges: await exchangeViews(
          db,
          exchanges.map((it) => (it.jobId === jobId ? it : { ...it, waitId: null })),
        ),
        ...(earlier > 0 && { earlier }),
        retryAt: retryAt ? new Date(retryAt).toISOString() : null,
      };
    },
  }),

  "lead.confirm": action({
    summary: "Carry out what the tech-lead proposed, with your own rights",
    role: "operator",
    input: ofExchange,
    output: exchangeViewSchema,
    audit: whole,
    async run(call, { id }) {
      await call.locks.hold(`confirm ${id}`, () => confirm(call, id));
      return exchangeView(call.db, await readExchange(call, id));
    },
  }),

  "lead.round": action({
    summary: "Make the tech-lead's hourly round now. Its reports are in the inbox",
    role: "operator",
    input: nothing,
    output: z.object({ findings: z.int() }),
    audit: whole,
    run: async (call) => ({ findings: await makeRound(call) }),
  }),
};
