import type { PassResult } from "../../core/contracts/jobs/effect.ts";
import type { PassPlan } from "../../core/contracts/jobs/pass.ts";
import { ranItsCourse } from "../../core/lifecycle/passes.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { causeOf, type JudgedEnd, type Witnesses, withKeys } from "../../core/policy/spending/pass-end.ts";
import type { Role } from "../../core/ports/harness.ts";
import { readPass } from "../../db/passes/passes.ts";
import { NotStarted, troubleOf, type Watch } from "../boxes/command.ts";
import { knownSecrets, type ProjectServices } from "../services.ts";
import { capForHarness } from "./launch.ts";
import { supplyMcpServers } from "./mcp-servers.ts";
import { supplyGateway } from "./meter.ts";
import { neverRan, type Pass } from "./pass.ts";
import { readingWith } from "./reading.ts";
import { dropSession, keepCheckpoints, saveSession } from "./session.ts";
import { settleUsage } from "./usage.ts";

const interrupted = { end: "interrupted", boxKept: true } as const;

/** Pauses the pass's key if that is called for, and says how the pass ended. */
export async function endOf(
  { tokenPool, agents }: ProjectServices,
  role: Role,
  plan: PassPlan,
  witnesses: Witnesses,
): Promise<JudgedEnd> {
  const cause = causeOf(plan, witnesses);
  if (!cause) return { end: "finished" };
  const { end, pause } = withKeys(cause, plan, await tokenPool.keys(agents[role].credentials), Date.now());
  if (pause) await tokenPool.pause(pause.name, pause.until);
  return end;
}

/** Meters and saves a launched pass until it ends, and judges its end. `answer` is there if the agent gave one. */
export async function followPass(
  services: ProjectServices,
  pass: Pass,
  watch: Watch,
): Promise<PassResult & { answer?: string }> {
  const plan = (await readPass(services.db, pass.owner.id, pass.key))?.plan;
  if (!plan) throw new NotStarted();
  const reader = services.agents[pass.role].harness.reader({
    maxTurns: pass.maxTurns,
    maxCostUsd: capForHarness(pass, plan),
    resume: plan.resume ?? undefined,
  });
  const reading = readingWith(reader);
  const beside = [
    supplyGateway(services, pass, plan, reading.stop),
    supplyMcpServers(services, pass),
    keepCheckpoints(services, pass, plan, reader, reading.lines),
  ];
  const ran = await pass.read(watch, reading).finally(() => {
    reading.close();
    return Promise.all(beside.map((end) => end()));
  });

  const report = reader.report(ran.ending.end === "exited" ? ran.ending.code : null);
  const trouble = troubleOf(ran);
  const launched = !trouble || trouble.end === "lost";
  const { seen, ...usage } = await settleUsage(services, pass, plan, launched ? report : null);
  if (!launched) return { ...neverRan, ...trouble };

  const secrets = await knownSecrets(services);
  const witnesses = { report, ...ran, seen, secrets, costUsd: usage.costUsd };
  const cutShort = watch.ending.aborted && ran.ending.end === "killed" ? interrupted : null;
  const end =
    (!reader.concluded() && (cutShort ?? trouble)) || (await endOf(services, pass.role, plan, witnesses));
  const refused = !ranItsCourse(end) && (plan.api ? seen.requests === 0 : usage.costUsd === 0);
  // A harness that counts no turns still uses up the effort budget, one for each pass that it got to make.
  const turns = Math.max(report.turns ?? 1, report.hasUnseenTurns ? seen.requests : 0);
  const judged = { ...end, ...usage, head: null, turns: refused ? 0 : turns };
  const answer = report.end === "finished" ? redact(report.answer, secrets) : undefined;
  const committed = (await pass.changes?.commit(judged, answer)) ?? judged;
  const result = {
    ...committed,
    ...(answer !== undefined && pass.interpret?.(answer, committed, secrets)),
  } as PassResult;

  const unresumable = result.end === "outage" && result.followUp === "again" && !seen.halt;
  const spoken = seen.requests > 0;
  const forPerson = result.end === "interrupted" || Boolean(result.report?.question);
  const goesOn = forPerson || !(ranItsCourse(result) || unresumable || pass.interlude);
  if (goesOn && (spoken || plan.resume)) await saveSession(services, pass, plan, report.session, spoken);
  if (!goesOn && (!pass.interlude || plan.resume)) await dropSession(services, pass);
  return { ...result, answer };
}
