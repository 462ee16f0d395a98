import type { BoxTrouble, EffectOf, ResultOf } from "../contracts/jobs/effect.ts";
import type { GateRun, PlannedGate } from "../contracts/jobs/evidence.ts";
import type { PinnedJob } from "../contracts/jobs/job.ts";
import type { WaitOption } from "../contracts/jobs/wait.ts";
import { failedNames } from "../policy/gates/test-reports.ts";
import { boxTrouble } from "./passes.ts";
import { bullets, stuck, type Verdict } from "./stage.ts";

const LOST_CHECK_RETRIES = 2;

export const isRed = ({ blocking, status }: GateRun): boolean => blocking && status !== "passed";

function describeRun({ name, detail, tests }: GateRun): string {
  const failed = tests?.failed ? `\nFailed tests:\n${bullets(failedNames(tests))}` : "";
  return `${name}: ${detail}${failed}`;
}

export const describeRuns = (runs: GateRun[]): string => runs.map(describeRun).join("\n\n");

export const firstUnrun = (gates: PlannedGate[], runs: GateRun[]): PlannedGate | undefined =>
  gates.find(({ name }) => !runs.some((run) => run.name === name));

/** What one result says. After a failed `setup` no gate of the box can run, and the log of the first says why. */
export function runsOf(
  job: PinnedJob,
  { end, ...result }: Exclude<ResultOf<"gate">, BoxTrouble>,
  { gate }: EffectOf<"gate">,
  all: PlannedGate[],
): GateRun[] {
  const key = job.open?.key ?? job.seq;
  return (end === "ran" ? [gate] : all).map(({ name, blocking }) => ({
    ...result,
    key,
    name,
    blocking,
    ...(end !== "ran" && { unrun: true }),
  }));
}

export function checkTrouble(job: PinnedJob, trouble: BoxTrouble): Verdict {
  if (trouble.end !== "lost") return boxTrouble(job, trouble);
  // Checks cost nothing but time, so a lost one is run again, in a new box.
  if (job.attempts.lostCheck++ < LOST_CHECK_RETRIES) return;
  return stuck(
    "box",
    "The gates' box was lost three times.\nCheck the sandbox with beeverforge doctor, then resume.",
  );
}

export const fixesIt: WaitOption<"continue"> = { key: "continue", label: "Continue: this ticket fixes it" };

export const missingProgram = (runs: GateRun[], ...more: WaitOption<"continue">[]): NonNullable<Verdict> =>
  stuck(
    "gates",
    `A gate's program is missing from the box, which no repair can mend.\n\n${describeRuns(runs)}\n\nInstall it through setup or the project's image, or correct the gate, then resume.`,
    ...more,
  );

export const outOfMemory = (
  { project }: PinnedJob,
  runs: GateRun[],
  option: WaitOption<"continue">,
): NonNullable<Verdict> =>
  stuck(
    "memory",
    `The box ran out of memory, so the gates say nothing about the code.\n\n${describeRuns(runs)}\n\nGive it more, then resume: beeverforge project set ${project} --memory-mb N`,
    option,
  );

export const redBase = ({ baseBranch }: PinnedJob, runs: GateRun[]): NonNullable<Verdict> =>
  stuck(
    "base_red",
    `${baseBranch} is red without this card's change.\n\n${describeRuns(runs)}\n\nFix ${baseBranch} and resume, or continue if this is the ticket that fixes it.`,
    fixesIt,
  );
