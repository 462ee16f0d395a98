import { boxOfExchange, type Exchange } from "../../core/contracts/exchange.ts";
import { limits } from "../../core/contracts/limits.ts";
import type { Redraft } from "../../core/contracts/projects/redraft.ts";
import { findExchange, updateExchange } from "../../db/exchanges/exchanges.ts";
import { readProject } from "../../db/projects/projects.ts";
import { failExchange, runPass, storeSaid } from "../passes/exchange.ts";
import type { ProjectServices, WorkerServices } from "../services.ts";
import { reporter } from "../tasks/progress.ts";
import type { Try, WorkOutcome } from "../work/kind.ts";
import { judgeRedraft, redraftOrder } from "./redraft-pass.ts";
import { proveRedraft } from "./redraft-proof.ts";

const judging = { judge: judgeRedraft };

async function ask(
  services: ProjectServices,
  exchange: Exchange,
  asked: Redraft,
  { closing, renewed }: Try<"redraft">,
): Promise<void> {
  const terms = {
    order: () => redraftOrder(services, exchange, asked),
    maxTurns: limits.redraftTurns,
    maxCostUsd: asked.maxCostUsd,
    runsCommands: true,
  };
  const said = await runPass(services, exchange, terms, { closing, ending: renewed });
  await storeSaid(services, judging, exchange.id, said);
  await services.box.remove(boxOfExchange(exchange));
}

/** Runs one pass, and then proves its manifest. Called again, it attaches to the pass or repeats the proof, which is free. */
export async function redraft(worker: WorkerServices, work: Try<"redraft">): Promise<WorkOutcome<"redraft">> {
  const { db } = worker;
  for (;;) {
    const exchange = await findExchange(db, work.input.exchange);
    const asked = exchange?.redraft;
    if (exchange?.state !== "open" || !asked)
      return { problem: exchange?.state === "answered" ? null : "It gave no manifest." };
    const project = await readProject(db, exchange.project);
    const services = { ...worker, ...worker.portsOf({ ...project, ...asked.box }) };
    const text = asked.answer?.manifest;
    if (!text) {
      await ask(services, exchange, asked, work);
      continue;
    }
    const progress = reporter(db, work.id);
    const proposal = { text, box: boxOfExchange(exchange) };
    const outcome = await proveRedraft(services, asked, proposal, progress).finally(progress.close);
    // A shutdown may have ended the proof's commands, which says nothing about the manifest.
    work.closing.throwIfAborted();
    await updateExchange(db, exchange, { state: "answered", redraft: { ...asked, outcome } });
  }
}

export async function failRedraft(
  services: WorkerServices,
  work: Try<"redraft">,
  error: unknown,
): Promise<WorkOutcome<"redraft">> {
  const { problem } = await failExchange(services, judging, work, error);
  return { problem };
}
