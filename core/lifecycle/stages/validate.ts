import { short } from "../../contracts/card.ts";
import type { BoxTrouble } from "../../contracts/effect.ts";
import type { Change, GateRun, PlannedGate, Validation } from "../../contracts/evidence.ts";
import type { PinnedJob } from "../../contracts/job.ts";
import { overLimit } from "../../policy/budget.ts";
import { gatesFor } from "../../policy/floor.ts";
import { evidenceOf } from "../../policy/merge-conditions.ts";
import { assign, boxTrouble, overBudget } from "../passes.ts";
import { boxId, type Decision, type Stage, stuck, type Verdict } from "../stage.ts";
import { belowFloor } from "./floor.ts";

const LOST_CHECK_RETRIES = 2;

const describe = (runs: GateRun[]): string => runs.map((run) => `${run.name}: ${run.detail}`).join("\n\n");

function onRed(job: PinnedJob, red: GateRun[]): Decision {
  if (job.merged) {
    return stuck(
      "base_red",
      `What landed as ${short(job.head)} is not the tree that was gated, and it is red.\n\n${describe(red)}\n\nIt will not be released. Resume to run the gates again, or skip and fix ${job.pin.baseBranch} with a new card.`,
    );
  }
  const missing = red.filter((run) => run.status === "missing_program");
  if (missing.length > 0) {
    return stuck(
      "gates",
      `A gate's program is missing from the box, which no repair can mend.\n\n${describe(missing)}\n\nInstall it through setup or the project's image, or correct the gate, then resume.`,
    );
  }
  const { repair } = job.attempts;
  if (repair < job.pin.manifest.repair_max_attempts) {
    job.attempts.repair++;
    return assign(job, { role: "repair", reason: "gates", red });
  }
  const repairs = repair > 0 ? ", and to allow more repairs, with a note for the agent" : "";
  const next = `If ${job.pin.baseBranch} is red too, fix that first. Resume to run them again on its tip${repairs}.`;
  return stuck(
    "gates",
    `The gates are red after ${repair} repair ${repair === 1 ? "pass" : "passes"}.\n\n${describe(red)}\n\n${next}`,
  );
}

/** Evidence that the tests still test something. It never blocks a job, only an automatic merge. */
function testEvidence(
  job: PinnedJob,
  found: Validation,
  change: Change,
  gates: PlannedGate[],
): Decision | null {
  const { test_inventory: command, require_failing_test } = job.pin.manifest;
  if (command !== null && found.missingTests === null) {
    const of = found.baseInventory === null ? "base" : "head";
    const box = boxId(job, `${found.round}-${of}`);
    return { do: { kind: "inventory", name: `list tests: ${of}`, box, of, command } };
  }
  if (require_failing_test && found.failsOnBase === null && change.changedTests > 0) {
    const box = boxId(job, `${found.round}-probe`);
    const tests = gates.filter((gate) => gate.floor);
    return { do: { kind: "probe", name: "run changed tests on base", box, gates: tests } };
  }
  return null;
}

function onTrouble(job: PinnedJob, trouble: BoxTrouble): Verdict {
  job.validation = null;
  if (trouble.end !== "lost") return boxTrouble(job, trouble);
  // Checks cost nothing but time, so a lost one is run again, in a new box.
  if (job.attempts.lostCheck++ < LOST_CHECK_RETRIES) return;
  return stuck(
    "box",
    "The gates' box was lost three times.\nCheck the sandbox with beeverforge doctor, then resume.",
  );
}

export const validate: Stage = {
  decide(job) {
    const { change, validation } = evidenceOf(job);
    if (!change) return { do: { kind: "inspect", name: "inspect change" } };
    if (!job.merged) {
      if (change.files === 0) {
        return stuck(
          "no_change",
          `The work leaves no difference from ${job.pin.baseBranch}.\nResume with a note that says what to change, or skip the card.`,
        );
      }
      const limit = overLimit(job);
      if (limit) return overBudget(limit);
    }
    const gates = gatesFor(job.pin.manifest, change.components);
    if (!gates.some((gate) => gate.floor)) return belowFloor(job);

    const blank = { gates: [], baseInventory: null, missingTests: null, failsOnBase: null };
    const found: Validation = validation ?? { commit: job.head, round: job.seq, ...blank };
    job.validation = found;
    const gate = gates.find(({ name }) => !found.gates.some((run) => run.name === name));
    if (gate) {
      const box = boxId(job, `${found.round}-gates`);
      return { do: { kind: "gate", name: `gate: ${gate.name}`, box, commit: job.head, gate } };
    }
    const red = found.gates.filter((run) => run.blocking && run.status !== "passed");
    if (red.length > 0) return onRed(job, red);
    if (job.merged) return { go: "observe" };

    const { suppression_repair_max_attempts } = job.pin.manifest;
    const approved = job.approval?.commit === job.head;
    if (
      !approved &&
      change.suppressions.length > 0 &&
      job.attempts.suppressionRepair < suppression_repair_max_attempts
    ) {
      job.attempts.suppressionRepair++;
      return assign(job, { role: "repair", reason: "suppressions", findings: change.suppressions });
    }
    return testEvidence(job, found, change, gates) ?? { go: "review" };
  },
  results: {
    inspect(job, change) {
      job.change = change;
    },
    gate(job, result, { gate }) {
      if (!("status" in result)) return onTrouble(job, result);
      const run = { status: result.status, detail: result.detail, key: job.open?.key ?? job.seq };
      if (result.end === "ran") {
        job.validation?.gates.push({ ...run, name: gate.name, blocking: gate.blocking });
      } else if (job.validation) {
        // No gate can run in this box, and the log of the first one says why.
        const gates = gatesFor(job.pin.manifest, job.change?.components ?? []);
        job.validation.gates = gates.map(({ name, blocking }) => ({ ...run, name, blocking }));
      }
    },
    inventory(job, result, { of }) {
      if (result.end !== "listed" && result.end !== "unreadable") return onTrouble(job, result);
      if (!job.validation) return;
      if (of === "base") job.validation.baseInventory = result.end;
      if (result.end === "unreadable") job.validation.missingTests = "unreadable";
      else if (of === "head") job.validation.missingTests = result.missing;
    },
    probe(job, result) {
      if (result.end !== "ran") return onTrouble(job, result);
      if (job.validation) job.validation.failsOnBase = result.failsOnBase;
    },
  },
  answers: {
    resume: (job, _, cause) => (cause === "no_change" ? assign(job, { role: "implement" }) : undefined),
  },
};
