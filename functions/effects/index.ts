import type { Effect, EffectKind, Finished, ResultOf } from "../../core/contracts/jobs/effect.ts";
import type { Happening } from "../../core/contracts/jobs/fact.ts";
import { isPinned, type Job, type OpenEffect } from "../../core/contracts/jobs/job.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import { asExpected } from "../../core/lifecycle/gating-ahead.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { forProject, isTransient, knownSecrets, type WorkerServices } from "../services.ts";
import { adopt } from "./adopt.ts";
import { cleanUp } from "./clean-up.ts";
import { ciLogs } from "./forge/ci-logs.ts";
import { merge } from "./forge/merge.ts";
import { publish } from "./forge/publish.ts";
import { sync } from "./forge/sync.ts";
import { inventory, probe } from "./gates/checks.ts";
import { combine } from "./gates/combine.ts";
import { gate } from "./gates/gate.ts";
import { inspect } from "./gates/inspect.ts";
import { handOver } from "./hand-over.ts";
import type { EffectContext, Handler } from "./handler.ts";
import { pass } from "./pass.ts";
import { pin } from "./pin.ts";
import { preview } from "./preview.ts";
import { observe } from "./release/observe.ts";
import { propose, tag } from "./release/release.ts";
import { requestRevert, revert } from "./release/revert.ts";
import { split } from "./split.ts";

const handlers: { [K in EffectKind]: Handler<K> } = {
  pin,
  pass,
  split,
  inspect,
  gate,
  inventory,
  probe,
  preview,
  combine,
  sync,
  publish,
  ci_logs: ciLogs,
  merge,
  observe,
  propose,
  tag,
  request_revert: requestRevert,
  revert,
  adopt,
  hand_over: handOver,
  clean_up: cleanUp,
};

/** The kernel plans only `pin` and `clean_up` for a job that is not pinned, and those two take any job. */
export const handlerOf = ({ kind }: Effect): Handler<EffectKind, Job> =>
  handlers[kind] as Handler<EffectKind, Job>;

export async function contextOf(
  services: WorkerServices,
  job: Job,
  open: OpenEffect,
): Promise<EffectContext<Job>> {
  const expected = open.effect.ahead && isPinned(job) ? asExpected(job) : null;
  return { ...(await forProject(services, job.project)), job: expected ?? job, open };
}

/** The fact for what a handler gave. */
export function happeningOf(
  { key, effect }: OpenEffect,
  result: ResultOf<EffectKind> | "launched" | null,
): Happening {
  if (result === "launched") return { type: "launched", key };
  if (result === null) return { type: "abandoned", key };
  return { type: "finished", key, ...({ kind: effect.kind, result } as Finished) };
}

export function noteEffect(
  { note }: WorkerServices,
  { id, project, card }: Job,
  open: OpenEffect,
  { type }: Happening,
): void {
  note(`effect ${type}`, {
    job: id,
    project,
    card,
    effect: open.effect.name,
    key: open.key,
    ms: Date.now() - open.startedAt,
  });
}

/** The fact for what a handler threw. */
export async function failureOf(
  services: WorkerServices,
  { key, effect }: OpenEffect,
  error: unknown,
): Promise<Happening> {
  if (!(error instanceof Refusal)) services.warn(effect.name, error);
  const secrets = await knownSecrets(services).catch(() => []);
  return {
    type: "failed",
    key,
    reason: redact(explain(error), secrets).slice(0, 4000),
    transient: isTransient(error),
    ...(error instanceof Refusal && error.hints),
  };
}
