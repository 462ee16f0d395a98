import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Exchange } from "../../core/contracts/exchange.ts";
import { type Redraft, type RedraftView, redraftViewSchema } from "../../core/contracts/projects/redraft.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { offerFor } from "../../core/policy/boxes/offer.ts";
import { addExchange, findExchange, redraftsOf } from "../../db/exchanges/exchanges.ts";
import { readProject } from "../../db/projects/projects.ts";
import { findWork } from "../../db/work/queue.ts";
import { findProof } from "../../db/work/tasks.ts";
import { action, type Call, projectField, whole } from "../action.ts";

const PATIENCE_MS = 5000;
const POLL_MS = 200;

const idField = z.string().regex(/^\w{1,40}$/, "Give the id that project.redraft gave");

const statuses = {
  green: "The proposal passes its proof.",
  weakened: "The proposal passes, but it may check less than before. That is no green proof.",
  red: "The proposal does not pass its proof.",
  unchanged: "The agent proposes no change to the manifest.",
};

function verdictOn({ outcome }: Redraft): keyof typeof statuses {
  if (!outcome) return "unchanged";
  if (outcome.checks.some(({ status }) => status === "failed")) return "red";
  return outcome.weakenings.length > 0 ? "weakened" : "green";
}

async function standing(
  { db }: Call,
  { id, state, problem }: Exchange,
  redraft: Redraft,
): Promise<Pick<RedraftView, "state" | "status">> {
  if (state === "answered") return { state: verdictOn(redraft), status: statuses[verdictOn(redraft)] };
  if (state !== "open") {
    const what = redraft.answer ? "The proposal could not be proved." : "The agent gave no manifest.";
    return { state: "failed", status: `${what} ${problem?.replace(/^it/, "It")}` };
  }
  if (!redraft.answer) return { state: "working", status: "The agent is working on the manifest" };
  const progress = (await findWork(db, { kind: "redraft", key: id }))?.result;
  return { state: "working", status: `Proving the proposal. ${progress?.doing ?? ""}`.trim() };
}

async function viewOf(call: Call, id: string): Promise<RedraftView> {
  const exchange = await findExchange(call.db, id);
  if (!exchange?.redraft)
    throw new Refusal("not_found", `There is no redraft ${id}.`, "Check the id, or ask again.");
  const { redraft, costUsd, estimated } = exchange;
  const { answer, outcome, maxCostUsd } = redraft;
  const ignored = answer?.ignored.join(", ");
  return {
    ...(await standing(call, exchange, redraft)),
    ...{ id, maxCostUsd, costUsd, estimated },
    said: answer?.said ?? null,
    manifest: answer?.manifest ?? null,
    diff: outcome?.diff ?? null,
    warnings: [
      ...(outcome?.weakenings ?? []),
      ...(ignored
        ? [`What the agent gave for ${ignored} is ignored: it is not valid, or is for people to set.`]
        : []),
    ],
    checks: outcome?.checks ?? [],
    offer: answer ? offerFor(await readProject(call.db, exchange.project), answer.suggested) : null,
  };
}

async function askedOf({ db }: Call, name: string, task?: number): Promise<Redraft> {
  const project = await readProject(db, name);
  const found = await findProof(db, { project: name, task });
  if (!found?.proof.faults.length)
    throw new Refusal(
      "conflict",
      found
        ? `That proof of ${name} has no failure that another manifest could mend.`
        : `${name} has no red proof to start from. One is kept for a day.`,
      `To make one, run: beeverforge doctor ${name} --prove`,
    );
  const { tried, ...proof } = found.proof;
  const { image, dockerfile, services } = { ...project, ...tried };
  return { ...proof, box: { image, dockerfile, services }, maxCostUsd: project.roleMaxCostUsd };
}

/** The output of two proofs differs in times and paths, so it does not count. */
const isSameQuestion = (one: Redraft, other: Redraft | null): boolean =>
  one.base === other?.base && one.manifest === other.manifest && isDeepStrictEqual(one.box, other.box);

/** It ended before an agent was started, as for a missing key or the daily cap. */
const neverRan = ({ state, launched }: Exchange): boolean => state === "failed" && launched === 0;

export const redraftActions = {
  "project.redraft": action({
    summary:
      "After a red proof, have the agent propose a better manifest, and prove it. It costs a pass, once for the same manifest, commit and box",
    role: "admin",
    input: z.strictObject({
      name: projectField,
      task: z
        .int()
        .optional()
        .describe("The doctor whose proof was red. Left out, the project's latest proof"),
      insteadOf: idField.optional().describe("Pay for another pass, if this is the one that would be given"),
    }),
    output: redraftViewSchema,
    audit: whole,
    run: (call, { name, task, insteadOf }) =>
      call.locks.hold(`redraft ${name}`, async () => {
        const redraft = await askedOf(call, name, task);
        const earlier = (await redraftsOf(call.db, name)).find((it) => isSameQuestion(redraft, it.redraft));
        if (earlier && (earlier.state === "open" || !(earlier.id === insteadOf || neverRan(earlier))))
          return viewOf(call, earlier.id);
        const asked = { project: name, purpose: "redraft", person: call.person.login, redraft } as const;
        return viewOf(call, await addExchange(call.db, asked));
      }),
  }),

  "project.redraft.result": action({
    summary: "What came of a redraft. While it is working, this waits a few seconds for it",
    role: "admin",
    input: z.strictObject({ id: idField }),
    output: redraftViewSchema,
    async run(call, { id }) {
      for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS))
        if ((await findExchange(call.db, id))?.state !== "open") return viewOf(call, id);
      const problem = await call.taskProblem();
      if (problem) throw new Refusal("unavailable", problem, "The redraft goes on once the worker is back.");
      return viewOf(call, id);
    },
  }),
};
