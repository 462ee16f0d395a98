import type { BoxTrouble, EffectOf, ResultOf } from "../contracts/jobs/effect.ts";
import type { Change, PlannedGate, Validation } from "../contracts/jobs/evidence.ts";
import type { PinnedJob } from "../contracts/jobs/job.ts";
import { gatesForBaseline, gatesForBaseTests } from "../policy/gates/base-tests.ts";
import { gatesFor } from "../policy/gates/floor.ts";
import { byBox, withNeeded } from "../policy/gates/sharing.ts";
import { nextRun, runsOf } from "./gate-runs.ts";
import { ranAgain } from "./red-gates.ts";
import { boxId } from "./stage.ts";

// What the factory runs in boxes to judge a commit: first its gates, and if they are green, the evidence about its tests.
// Each function that takes a result in gives back the trouble with its box, if there was any.

export type Check = EffectOf<"gate"> | EffectOf<"inventory"> | EffectOf<"probe">;

export const blankValidation = ({ head, seq }: PinnedJob): Validation => ({
  commit: head,
  round: seq,
  gates: [],
  baseInventory: null,
  missingTests: null,
  failsOnBase: null,
});

export const nextGate = (job: PinnedJob, found: Validation, gates: PlannedGate[]): Check | null =>
  nextRun(gates, found.gates, { name: "gate", box: boxId(job, `${found.round}-gates`), commit: job.head });

/** The base's say on a green change: its tests on the new code, and then the list of its tests. */
function baseEvidence(
  job: PinnedJob,
  found: Validation,
  { baseTests }: Change,
  gates: PlannedGate[],
): Check | null {
  const rerun =
    baseTests &&
    nextRun(gatesForBaseTests(gates), found.withBaseTests, {
      name: "gate with the base's tests",
      box: boxId(job, `${found.round}-base-tests`),
      commit: baseTests.commit,
      of: "base_tests",
    });
  return (
    rerun ??
    nextRun(gatesForBaseline(gates), found.baseline, {
      name: "list the base's tests",
      box: boxId(job, `${found.round}-baseline`),
      commit: job.base,
      of: "baseline",
    })
  );
}

/** Evidence that the tests still test something. It never blocks a job, only an automatic merge. */
function testEvidence(job: PinnedJob, found: Validation, change: Change, gates: PlannedGate[]): Check | null {
  const { test_inventory: command, require_failing_test } = job.pin.manifest;
  if (command !== null && found.missingTests === null) {
    const of = found.baseInventory === null ? "base" : "head";
    const box = boxId(job, `${found.round}-${of}`);
    return { kind: "inventory", name: `list tests: ${of}`, box, of, command };
  }
  // As a condition of the merge it has to be about this very commit. As mere information it need not.
  const known = require_failing_test
    ? found.failsOnBase !== null
    : job.gates.testsOnBase?.commit === job.head;
  const [tests, ...others] = byBox(withNeeded(gates, ({ floor }) => floor)).slice(found.probed);
  if (known || change.changedTests === 0 || !tests) return null;
  const box = boxId(job, `${found.round}-probe-${others.length}`);
  return { kind: "probe", name: "run changed tests on base", box, gates: tests, more: others.length > 0 };
}

export const nextEvidence = (
  job: PinnedJob,
  found: Validation,
  change: Change,
  gates: PlannedGate[],
): Check | null => baseEvidence(job, found, change, gates) ?? testEvidence(job, found, change, gates);

export function tookGate(
  job: PinnedJob,
  given: ResultOf<"gate">,
  effect: EffectOf<"gate">,
): BoxTrouble | undefined {
  // A base that cannot be set up vouches for nothing. That is no reason to stop the change that mends it.
  const isMute = given.end === "base_red" && (effect.of === "base_tests" || effect.of === "baseline");
  const result = isMute ? ({ end: "setup_failed", status: "failed", detail: given.reason } as const) : given;
  if (!("status" in result)) return result;
  const found = job.gates.validation;
  const runs = runsOf(
    job,
    result,
    effect,
    gatesFor(job.pin.manifest, job.change.inspected?.components ?? []),
  );
  if (!found) return;
  if (effect.of === "again") ranAgain(job, found, runs);
  else if (effect.of === "base") found.onBase = [...(found.onBase ?? []), ...runs];
  else if (effect.of === "base_tests") found.withBaseTests = [...(found.withBaseTests ?? []), ...runs];
  else if (effect.of === "baseline") found.baseline = [...(found.baseline ?? []), ...runs];
  else found.gates.push(...runs);
}

export function tookInventory(
  { gates: { validation } }: PinnedJob,
  result: ResultOf<"inventory">,
  { of }: EffectOf<"inventory">,
): BoxTrouble | undefined {
  if (result.end !== "listed" && result.end !== "unreadable") return result;
  if (!validation) return;
  if (of === "base") validation.baseInventory = result.end;
  if (result.end === "unreadable") validation.missingTests = "unreadable";
  else if (of === "head") validation.missingTests = result.missing;
}

export function tookProbe(
  job: PinnedJob,
  result: ResultOf<"probe">,
  { more }: EffectOf<"probe">,
): BoxTrouble | undefined {
  if (result.end !== "ran") return result;
  const found = job.gates.validation;
  if (found && more && !result.failsOnBase && !result.inconclusive) {
    found.probed = (found.probed ?? 0) + 1;
    return;
  }
  // On a base that is red anyway, a failure shows nothing.
  const fail = result.inconclusive || job.gates.despite.redBase ? null : result.failsOnBase;
  if (found) found.failsOnBase = fail === true;
  job.gates.testsOnBase = { commit: job.head, fail };
}
