import type { BoxSpec } from "../../../core/contracts/boxes/box.ts";
import type { BoxTrouble, EffectOf, ResultOf } from "../../../core/contracts/jobs/effect.ts";
import type { PlannedGate } from "../../../core/contracts/jobs/evidence.ts";
import { describeEnding, isMissingProgram } from "../../../core/formats/endings.ts";
import type { TestCase } from "../../../core/formats/junit.ts";
import { isReporting } from "../../../core/policy/gates/base-tests.ts";
import { gatesFor } from "../../../core/policy/gates/floor.ts";
import {
  lostTests,
  objectionTo,
  resultsOf,
  type TestReport,
} from "../../../core/policy/gates/test-reports.ts";
import { FEW } from "../../../core/policy/merging/change.ts";
import { type ArtifactName, readArtifact, saveArtifact } from "../../../db/jobs/artifacts.ts";
import { keepArtifacts } from "../../artifacts/keep.ts";
import { NotStarted, troubleOf } from "../../boxes/command.ts";
import { gateCommand } from "../../boxes/gate-command.ts";
import { readReport } from "../../boxes/gate-report.ts";
import type { Ran } from "../../boxes/output.ts";
import { completeProof } from "../../boxes/proof.ts";
import { digest } from "../../digest.ts";
import { isTransient, knownSecrets } from "../../services.ts";
import { followCommand, keyOf, OWN_BOX_KEY, startCommand } from "../commands.ts";
import type { EffectContext, Handler } from "../handler.ts";
import { specFor, succeeded } from "./checks.ts";

type Verdict = Exclude<ResultOf<"gate">, BoxTrouble>;

const passed: Verdict = { end: "ran", status: "passed", detail: "" };

function verdictOf(ran: Ran, { command }: PlannedGate, report: TestReport | undefined): Verdict {
  const { ending, tail } = ran;
  const objection = report && objectionTo(report);
  if (succeeded(ran) && !objection) return passed;
  const why = `${describeEnding(ending)}${succeeded(ran) ? `, but ${objection}` : ""}.\n${tail}`.trim();
  if (ending.end === "setup_failed") return { end: "setup_failed", status: "failed", detail: why };
  if (isMissingProgram(ending))
    return { end: "ran", status: "missing_program", detail: `"${command}" could not be run: ${why}` };
  return {
    end: "ran",
    status: "failed",
    detail: why,
    ...("outOfMemory" in ending && { outOfMemory: ending.outOfMemory }),
  };
}

function specOf(context: EffectContext, { box, commit, learns }: EffectOf<"gate">): BoxSpec {
  const spec = specFor(context, box, commit);
  return learns && spec.network ? { ...spec, network: { ...spec.network, learn: true } } : spec;
}

const listName = (commit: string, { command, report }: PlannedGate): ArtifactName =>
  `tests:${commit}:${digest([command, report])}`;

async function listedTests(
  { db, job }: EffectContext,
  commit: string,
  gate: PlannedGate,
): Promise<TestCase[] | null> {
  const stored = await readArtifact(db, job.id, listName(commit, gate));
  return stored && JSON.parse(stored.toString());
}

async function comparison(context: EffectContext, gate: PlannedGate): Promise<Pick<Verdict, "lostTests">> {
  const { base, head, change } = context.job;
  const [onBase, onHead] = [await listedTests(context, base, gate), await listedTests(context, head, gate)];
  const rerun =
    change.inspected?.baseTests && (await listedTests(context, change.inspected.baseTests.commit, gate));
  return onBase && onHead ? { lostTests: lostTests(onBase, onHead, rerun ?? []) } : {};
}

/** The proof, or an earlier round, may have run the gates on this very base. */
async function isBaseListed(context: EffectContext): Promise<boolean> {
  const { pin, base, change } = context.job;
  for (const gate of gatesFor(pin.manifest, change.inspected?.components ?? []).filter(isReporting))
    if (!(await listedTests(context, base, gate))) return false;
  return true;
}

/**
 * A gate that runs already is not started twice. One that cannot start now, such as for lack of room, is tried again by each
 * later effect. Its own effect reports why not.
 */
async function startBeside(context: EffectContext, effect: EffectOf<"gate">): Promise<void> {
  try {
    for (const { box, gate } of effect.beside ?? [])
      await startCommand(
        context,
        specOf(context, { ...effect, box }),
        gateCommand(String(OWN_BOX_KEY), gate),
      );
  } catch (error) {
    if (!isTransient(error)) context.warn(`Starting the parallel gates of ${context.job.id}`, error);
  }
}

export const gate: Handler<"gate"> = {
  async run(context, effect) {
    const { gate, of } = effect;
    if (of === "baseline" && !context.open.launched && (await isBaseListed(context)))
      return { ...passed, ...(await comparison(context, gate)) };
    await startCommand(context, specOf(context, effect), gateCommand(keyOf(context), gate));
    await startBeside(context, effect);
    return "launched";
  },

  async follow(context, effect, watch) {
    const { box, commit, gate, of, proves, learns } = effect;
    const ran = await followCommand(context, box, watch);
    if (watch.ending.aborted) return null;
    const trouble = troubleOf(ran);
    if (trouble) return trouble;

    const at = { spec: specOf(context, effect), key: keyOf(context), signal: watch.closing };
    const report =
      gate.report && ran.ending.end === "exited"
        ? await readReport(context, at, gate.report, await knownSecrets(context))
        : undefined;
    if (report && "end" in report) {
      if (report.end === "not_started") throw new NotStarted();
      return { end: "lost" };
    }
    const cases = report && "cases" in report ? report.cases : null;
    const verdict = verdictOf(ran, gate, report);
    // A run that failed may have stopped early, and must not take the place of a whole list.
    if (cases && (verdict.status === "passed" || of === "baseline")) {
      const list = JSON.stringify(cases.map(({ name, status }) => ({ name, status })));
      await saveArtifact(context.db, context.job.id, listName(commit, gate), Buffer.from(list));
    }

    if (ran.ending.end !== "setup_failed")
      await keepArtifacts(context, effect, { spec: at.spec, passed: verdict.status === "passed" }, watch);
    if (watch.ending.aborted) return null;

    const reached =
      learns && context.project.box !== "process" ? (await context.box.traffic?.(box))?.reached : undefined;
    if (proves && (verdict.status === "passed" || !gate.blocking))
      await completeProof(context, proves, reached && [...(effect.reached ?? []), ...reached]);
    const blocked =
      context.project.network === "restricted" ? (await context.box.traffic?.(box))?.blocked : undefined;
    return {
      ...verdict,
      ...(gate.ownBox !== undefined && { ranMs: ran.ms }),
      ...(reached?.length && !proves && { reached }),
      ...(cases && { tests: resultsOf(cases) }),
      ...(of === "baseline" && (await comparison(context, gate))),
      ...(blocked?.length && { blockedHosts: blocked.slice(0, FEW) }),
    };
  },
};
