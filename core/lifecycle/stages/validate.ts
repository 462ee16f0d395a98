import type { BoxTrouble } from "../../contracts/jobs/effect.ts";
import { isApproved, type PinnedJob, personsPull, unmergedWork } from "../../contracts/jobs/job.ts";
import { gatesFor } from "../../policy/gates/floor.ts";
import { evidenceOf } from "../../policy/merging/conditions.ts";
import { overLimit } from "../../policy/spending/budget.ts";
import { blankValidation, nextEvidence, nextGate, tookGate, tookInventory, tookProbe } from "../checks.ts";
import { checkTrouble, isRed } from "../gate-runs.ts";
import { adoptAhead } from "../gating-ahead.ts";
import { assign, overBudget } from "../passes.ts";
import { onRed } from "../red-gates.ts";
import { quietEnd } from "../reports.ts";
import { type Stage, stuck, type Verdict } from "../stage.ts";
import { belowFloor } from "./floor.ts";

function onTrouble(job: PinnedJob, trouble: BoxTrouble | undefined): Verdict {
  if (!trouble) return;
  job.gates.validation = null;
  return checkTrouble(job, trouble);
}

export const validate: Stage = {
  decide(job) {
    const { change, validation } = evidenceOf(job);
    const isAddition = personsPull(job) !== null && !job.merged;
    // The gates judge what the factory adds. A person's own commits are for their CI and their reviewers.
    if (isAddition && !unmergedWork(job)) return { go: "look_after" };
    if (!change) return { do: { kind: "inspect", name: "inspect change" } };
    if (!job.merged) {
      if (change.files === 0 && !isAddition) {
        const hint = job.pull.opened ? " Another card may have brought the same change." : "";
        return (
          quietEnd(job) ??
          stuck(
            "no_change",
            `The work leaves no difference from ${job.baseBranch}.${hint}\nResume with a note that says what to change, or skip the card.`,
          )
        );
      }
      const limit = overLimit(job);
      if (limit) return overBudget(limit);
    }
    const gates = gatesFor(job.pin.manifest, change.components);
    if (!gates.some((gate) => gate.floor)) return belowFloor(job);

    const found = validation ?? adoptAhead(job, change) ?? blankValidation(job);
    job.gates.validation = found;
    const gate = nextGate(job, found, gates);
    if (gate) return { do: gate };
    if (found.gates.some(isRed)) {
      // Finding out whose fault it is takes two more runs, and the queue need not wait for those.
      job.turn = null;
      return onRed(job, found, gates);
    }
    if (job.merged) return { go: "observe" };

    const { suppression_repair_max_attempts } = job.pin.manifest;
    const approved = isApproved(job);
    if (
      !approved &&
      !job.attempts.byHand &&
      change.suppressions.length > 0 &&
      job.attempts.suppressionRepair < suppression_repair_max_attempts
    ) {
      job.attempts.suppressionRepair++;
      return assign(job, { role: "repair", reason: "suppressions", findings: change.suppressions });
    }
    // All the rest is evidence for a merge, which is not this job's to make.
    if (isAddition) return { go: "pull_request" };
    const check = nextEvidence(job, found, change, gates);
    return check ? { do: check } : { go: "on" };
  },
  results: {
    inspect(job, change) {
      job.change.inspected = change;
    },
    gate: (job, result, effect) => onTrouble(job, tookGate(job, result, effect)),
    inventory: (job, result, effect) => onTrouble(job, tookInventory(job, result, effect)),
    probe: (job, result, effect) => onTrouble(job, tookProbe(job, result, effect)),
  },
  answers: {
    resume: (job, _, cause) => (cause === "no_change" ? assign(job, { role: "implement" }) : undefined),
  },
};
