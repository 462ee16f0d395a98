import type { EffectOf, ResultOf } from "../../contracts/jobs/effect.ts";
import type { PlannedGate, Proof } from "../../contracts/jobs/evidence.ts";
import type { PinnedJob } from "../../contracts/jobs/job.ts";
import type { StageName } from "../../contracts/jobs/stages.ts";
import { limits } from "../../contracts/limits.ts";
import { gatesFor } from "../../policy/gates/floor.ts";
import { checkTrouble, isRed, lacksProgram, nextRun, outOfMemory, redBase, runsOf } from "../gate-runs.ts";
import { fixesIt } from "../passes.ts";
import { boxId, type Decision, type Stage, type Verdict } from "../stage.ts";

/** With no gate there is still `setup` to prove. */
const setupAlone: PlannedGate = {
  name: "setup",
  command: "true",
  blocking: true,
  floor: false,
  timeoutMs: limits.gateMs,
};

/** Every gate runs, so that its hosts are seen. A component's holds nothing back, as the ticket may not touch it. */
function gatesOf({ pin: { manifest } }: PinnedJob): PlannedGate[] {
  const own = gatesFor(manifest, []).map(({ name }) => name);
  const all = gatesFor(manifest, Object.keys(manifest.components));
  return all.length === 0
    ? [setupAlone]
    : all.map((gate) => ({ ...gate, blocking: gate.blocking && own.includes(gate.name) }));
}

function nextGate(job: PinnedJob, { key, round, gates: runs, firstTry }: Proof): Decision {
  const gates = gatesOf(job);
  const at = { name: "prove", box: boxId(job, `${round}-proof`), commit: job.base, of: "proof" } as const;
  const effect = nextRun(gates, runs, at);
  if (!effect) return leave(job);
  const isLast = runs.length === gates.length - 1;
  const reached = [...new Set(runs.flatMap((run) => run.reached ?? []))];
  // The proxy that notes hosts may itself be what a gate fails on.
  return { do: { ...effect, learns: firstTry === null, ...(isLast && { proves: key, reached }) } };
}

function leave(job: PinnedJob): { go: StageName | "on" } {
  const go = job.gates.proof?.before ?? "on";
  job.gates.proof = null;
  return { go };
}

function proved(job: PinnedJob, result: ResultOf<"gate">, effect: EffectOf<"gate">): Verdict {
  const { proof } = job.gates;
  if (!proof) return;
  const afresh = { round: job.seq, gates: [] };
  if (!("status" in result)) {
    Object.assign(proof, afresh);
    return checkTrouble(job, result);
  }
  const runs = runsOf(job, result, effect, [effect.gate]);
  const [red] = runs.filter(isRed);
  proof.gates.push(...runs);
  if (!red) {
    if (effect.gate.name === proof.firstTry) job.gates.flakyOnBase = proof.firstTry;
    return effect.proves ? leave(job) : undefined;
  }
  Object.assign(proof, afresh);
  if (lacksProgram(red)) return redBase(job, [red]);
  if (red.outOfMemory) return outOfMemory(job, [red], fixesIt);
  if (proof.firstTry !== null) return redBase(job, [red]);
  proof.firstTry = red.name;
}

/** Runs `setup` and the gates on the untouched base, before anything is spent. A box that is proved already skips it. */
export const prove: Stage = {
  decide: (job) => (job.gates.proof ? nextGate(job, job.gates.proof) : leave(job)),
  results: { gate: proved },
  answers: {
    continue(job, _, cause) {
      // That question came from reading the manifest again, and says nothing about the gates.
      if (cause === "base_branch") return;
      job.gates.despite.redBase = true;
      return leave(job);
    },
  },
};
