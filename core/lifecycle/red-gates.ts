import { short } from "../contracts/card.ts";
import type { GateRun, PlannedGate, Validation } from "../contracts/jobs/evidence.ts";
import type { PinnedJob } from "../contracts/jobs/job.ts";
import { withNeeded } from "../policy/gates/sharing.ts";
import { describeRuns, isRed, nextRun, outOfMemory, redBase } from "./gate-runs.ts";
import { assign } from "./passes.ts";
import { boxId, type Decision, stuck } from "./stage.ts";
import { sync } from "./syncing.ts";

// Whose fault a red gate is. An agent is paid only once the box, chance and the base are ruled out.

/** Runs the red gates, and those that they may need. Null once all have run. */
function recheck(
  job: PinnedJob,
  found: Validation,
  gates: PlannedGate[],
  of: "again" | "base",
): Decision | null {
  const needed = withNeeded(gates, ({ name }) => found.gates.some((run) => run.name === name && isRed(run)));
  const [runs, name, box, commit] =
    of === "base"
      ? [found.onBase, "gate on base", "on-base", job.base]
      : [found.again, "gate again", "again", job.head];
  const effect = nextRun(needed, runs, { name, box: boxId(job, `${found.round}-${box}`), commit, of });
  return effect && { do: effect };
}

/** A gate that gives two results on one commit has passed, and is flaky. */
export function ranAgain(job: PinnedJob, found: Validation, runs: GateRun[]): void {
  found.again = [...(found.again ?? []), ...runs];
  found.gates = found.gates.map((first) => {
    const second = runs.find(({ name }) => name === first.name);
    if (!second || isRed(second) === isRed(first)) return first;
    // A `setup` that fails once has usually met a registry's hiccup, which says nothing about the gate.
    if (!first.unrun && !second.unrun) job.gates.flaky = [...new Set([...job.gates.flaky, first.name])];
    return isRed(first) ? second : first;
  });
}

function repair(job: PinnedJob, red: GateRun[]): Decision {
  const { repair, byHand } = job.attempts;
  if (byHand)
    return stuck(
      "gates",
      `The gates are red on the work that was handed back.\n\n${describeRuns(red)}\n\nResume to run them again on the tips of ${job.branch} and ${job.baseBranch}. If they stay red, the agent then repairs them.`,
    );
  if (repair < job.pin.manifest.repair_max_attempts) {
    job.attempts.repair++;
    return assign(job, { role: "repair", reason: "gates", red });
  }
  const repairs = repair > 0 ? ", and to allow more repairs, with a note for the agent" : "";
  return stuck(
    "gates",
    `The gates are red after ${repair} repair ${repair === 1 ? "pass" : "passes"}.\n\n${describeRuns(red)}\n\nResume to run them again on the tip of ${job.baseBranch}${repairs}.`,
  );
}

const redLanding = (job: PinnedJob, red: GateRun[]): Decision =>
  stuck(
    "base_red",
    `What landed as ${short(job.head)} is not the tree that was gated, and it is red.\n\n${describeRuns(red)}\n\nIt will not be released. Resume to run the gates again, or skip and fix ${job.baseBranch} with a new card.`,
  );

const lackingHosts = ({ project }: PinnedJob, red: GateRun[], hosts: string[]): Decision =>
  stuck(
    "network",
    `The gates are red, and asked for ${hosts.join(", ")}, which the box may not reach.\n\n${describeRuns(red)}\n\nIf that is wanted, allow it and resume: beeverforge project allow-host ${project} ${hosts[0]}`,
    { key: "continue", label: "Continue: have the agent do without" },
  );

export function onRed(job: PinnedJob, found: Validation, gates: PlannedGate[]): Decision {
  const red = found.gates.filter(isRed);
  if (job.merged) return recheck(job, found, gates, "again") ?? redLanding(job, red);
  const starved = red.filter((run) => run.outOfMemory);
  if (starved.length > 0 && !job.gates.despite.memory)
    return outOfMemory(job, starved, { key: "continue", label: "Continue: have the agent use less" });

  // The base may have been put right since the job started from it.
  if (job.attempts.caughtUpAt !== job.attempts.repair) {
    job.attempts.caughtUpAt = job.attempts.repair;
    job.resync = "base";
    return sync(true);
  }
  const next =
    recheck(job, found, gates, "again") ??
    (job.gates.despite.redBase ? null : recheck(job, found, gates, "base"));
  if (next) return next;
  const onBase = (found.onBase ?? []).filter(
    (run) => isRed(run) && red.some(({ name }) => name === run.name),
  );
  if (onBase.length > 0 && !job.gates.despite.redBase) return redBase(job, onBase);
  // One that the base does without, such as for telemetry, is not what the gate lacks.
  const spare = (found.onBase ?? []).flatMap(({ blockedHosts = [] }) => blockedHosts);
  const hosts = [...new Set(red.flatMap(({ blockedHosts = [] }) => blockedHosts))].filter(
    (host) => !spare.includes(host),
  );
  return hosts.length > 0 && !job.gates.despite.network ? lackingHosts(job, red, hosts) : repair(job, red);
}
