import type { BoxTrouble, EffectOf, ResultOf } from "../contracts/jobs/effect.ts";
import type { GateRun, PlannedGate } from "../contracts/jobs/evidence.ts";
import type { PinnedJob } from "../contracts/jobs/job.ts";
import type { WaitOption } from "../contracts/jobs/wait.ts";
import { boxCause, installProgram } from "../policy/gates/box-causes.ts";
import { boxOfGate, byBox } from "../policy/gates/sharing.ts";
import { failedNames } from "../policy/gates/test-reports.ts";
import { boxTrouble, fixesIt, unfitBox } from "./passes.ts";
import { bullets, stuck, type Verdict } from "./stage.ts";

const LOST_CHECK_RETRIES = 2;

export const isRed = ({ blocking, status }: GateRun): boolean => blocking && status !== "passed";

function describeRun({ name, detail, tests }: GateRun): string {
  const failed = tests?.failed ? `\nFailed tests:\n${bullets(failedNames(tests))}` : "";
  return `${name}: ${detail}${failed}`;
}

export const describeRuns = (runs: GateRun[]): string => runs.map(describeRun).join("\n\n");

/** What a list of runs is: `gate` for `gate: test`, the shared box, the commit, and what the runs are for. */
type Round = Pick<EffectOf<"gate">, "name" | "box" | "commit" | "of">;

/** The effect for the first of these gates that has no result yet, or null if all have. */
export function nextRun(
  gates: PlannedGate[],
  runs: GateRun[] | undefined,
  round: Round,
): EffectOf<"gate"> | null {
  const [gate, ...later] = byBox(gates)
    .flat()
    .filter(({ name }) => !runs?.some((run) => run.name === name));
  if (!gate) return null;
  const beside = later
    .filter(({ ownBox }) => ownBox)
    .map((it) => ({ box: boxOfGate(round.box, it), gate: it }));
  return {
    kind: "gate",
    ...round,
    name: `${round.name}: ${gate.name}`,
    box: boxOfGate(round.box, gate),
    gate,
    ...(beside.length > 0 && { beside }),
  };
}

/** What one result says. After a failed `setup` no gate of the box can run, and the log of the first says why. */
export function runsOf(
  job: PinnedJob,
  { end, ...result }: Exclude<ResultOf<"gate">, BoxTrouble>,
  { gate }: EffectOf<"gate">,
  all: PlannedGate[],
): GateRun[] {
  const key = job.open?.key ?? job.seq;
  return (end === "ran" ? [gate] : all.filter(({ ownBox }) => ownBox === gate.ownBox)).map(
    ({ name, blocking }) => ({
      ...result,
      key,
      name,
      blocking,
      ...(end !== "ran" && { unrun: true }),
    }),
  );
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

export const lacksProgram = ({ status }: GateRun): boolean => status === "missing_program";

/** For gates that are red on the untouched base. The base is blamed only if nothing points to the box. */
export function redBase(job: PinnedJob, runs: GateRun[]): NonNullable<Verdict> {
  const { baseBranch, project } = job;
  const output = describeRuns(runs);
  if (runs.some(lacksProgram)) {
    const lack = boxCause(output, project);
    const remedy = lack?.remedy ?? installProgram(project);
    const why = lack && !lack.isProgram ? ` ${lack.cause}` : "";
    const lead = `A gate's program is missing from the box or cannot run there, also on ${baseBranch}.${why}`;
    return stuck("gates", `${lead}\n\n${output}\n\n${remedy}\nThen resume.`, fixesIt);
  }
  const message = `${baseBranch} is red without this card's change.\n\n${output}\n\nFix ${baseBranch} and resume, or continue if this is the ticket that fixes it.`;
  return unfitBox(job, "A gate", output) ?? stuck("base_red", message, fixesIt);
}
