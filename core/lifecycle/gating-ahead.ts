import type { Effect, Finished } from "../contracts/jobs/effect.ts";
import type { Change, Validation } from "../contracts/jobs/evidence.ts";
import type { Job, PinnedJob } from "../contracts/jobs/job.ts";
import { AHEAD, type Forecast } from "../contracts/jobs/queue.ts";
import { gatesFor } from "../policy/gates/floor.ts";
import { blankValidation, nextEvidence, nextGate, tookGate, tookInventory, tookProbe } from "./checks.ts";
import { isRed } from "./gate-runs.ts";
import { withRules } from "./syncing.ts";

// While a job waits for its turn to merge, it runs its checks on the content that it will have if those ahead of it land.
// Nothing here judges the job or changes its head. At its turn, `adoptAhead` takes the results over if they fit.

export function beginAhead(job: Job, on: Forecast): void {
  if (job.gates.ahead || job.activity.wants !== job.place?.turn) return;
  job.slot = true;
  job.gates.ahead = { round: job.seq, on, combined: null, validation: null, testsOnBase: null, end: null };
}

/** The job as it expects to be at its turn, for the code that plans and runs checks. Null until its work is combined. */
export function asExpected(job: PinnedJob): PinnedJob | null {
  const { ahead } = job.gates;
  if (ahead?.combined?.end !== "combined" || !job.change.inspected) return null;
  const { commit, rules, components, changedTests, baseTestsCommit } = ahead.combined;
  const baseTests = baseTestsCommit ? { commit: baseTestsCommit, altered: [] } : undefined;
  const base = ahead.on.commit;
  return {
    ...job,
    base,
    head: commit,
    pin: { ...job.pin, manifest: withRules(job.pin.manifest, rules) },
    change: {
      ...job.change,
      inspected: { ...job.change.inspected, base, commit, components, changedTests, baseTests },
    },
    gates: { ...job.gates, validation: ahead.validation, testsOnBase: ahead.testsOnBase },
  };
}

/** The next effect of the checks ahead, or null if there is none. */
export function nextAhead(job: PinnedJob): Effect | null {
  const { ahead } = job.gates;
  if (!ahead || ahead.end) return null;
  const { round, on } = ahead;
  const expected = asExpected(job);
  const change = expected?.change.inspected;
  if (!expected || !change)
    return { kind: "combine", name: `combine with the queue${AHEAD}`, on, ahead: round };
  const gates = gatesFor(expected.pin.manifest, change.components);
  ahead.validation ??= blankValidation(expected);
  const found = ahead.validation;
  const check =
    nextGate(expected, found, gates) ??
    (found.gates.some(isRed) ? null : nextEvidence(expected, found, change, gates));
  if (!check) ahead.end = "checked";
  return check && { ...check, name: `${check.name}${AHEAD}`, ahead: round };
}

/** No person is asked about trouble with these checks, since the job has not needed them yet. */
export function giveUpAhead({ gates: { ahead } }: Job, effect: Effect): void {
  if (ahead && ahead.round === effect.ahead) ahead.end = "given_up";
}

function troubleIn(expected: PinnedJob, { kind, result }: Finished, effect: Effect): unknown {
  if (kind === "gate" && effect.kind === kind) return tookGate(expected, result, effect);
  if (kind === "inventory" && effect.kind === kind) return tookInventory(expected, result, effect);
  if (kind === "probe" && effect.kind === kind) return tookProbe(expected, result, effect);
}

export function tookAhead(job: PinnedJob, finished: Finished, effect: Effect): void {
  const { ahead, testsOnBase } = job.gates;
  if (!ahead || ahead.round !== effect.ahead) return;
  if (finished.kind === "combine") {
    ahead.combined = finished.result;
    if (finished.result.end !== "combined") giveUpAhead(job, effect);
    else if (testsOnBase?.commit === job.head)
      ahead.testsOnBase = { ...testsOnBase, commit: finished.result.commit };
    return;
  }
  const expected = asExpected(job);
  if (!expected || troubleIn(expected, finished, effect)) giveUpAhead(job, effect);
  else ahead.testsOnBase = expected.gates.testsOnBase;
}

/**
 * The results of the checks ahead, red ones too, if they ran to their end on the very content that the job has now, and
 * under the same rules. Either way they are used up.
 */
export function adoptAhead(job: PinnedJob, { fingerprint }: Change): Validation | null {
  const { ahead } = job.gates;
  job.gates.ahead = null;
  if (ahead?.end !== "checked" || ahead.combined?.end !== "combined" || !ahead.validation) return null;
  if (ahead.combined.fingerprint !== fingerprint) return null;
  if (ahead.testsOnBase) job.gates.testsOnBase = { ...ahead.testsOnBase, commit: job.head };
  return { ...ahead.validation, commit: job.head, ranOn: ahead.combined.commit };
}

/** What a queued job's status adds about its checks ahead, with a space before it. */
export function queueNews({ turn, place, merged, gates: { ahead } }: Job): string {
  if (turn || !place || merged) return "";
  if (!ahead) return " Its gates run ahead once a slot is free and it is known what lands before it.";
  const { on, combined, validation, end } = ahead;
  const before = `the work before it in the merge queue, up to card ${on.card}`;
  if (!end) return ` That is on top of ${before}.`;
  if (combined?.end === "conflict")
    return ` It conflicts with ${before}, and resolves that if the work lands.`;
  if (combined?.end === "other_rules")
    return ` Its gates wait for ${before}, which changes the gates or their box.`;
  if (end === "given_up") return " Its gates could not run ahead, and will run then.";
  return validation?.gates.some(isRed)
    ? ` Its gates are red on top of ${before}, which counts only if the work lands.`
    : ` Its gates have passed on top of ${before}.`;
}
