import type { Change, GateRun, PlannedGate, Validation } from "../../contracts/jobs/evidence.ts";
import { withNeeded } from "./sharing.ts";
import { failedNames } from "./test-reports.ts";

/** A merge condition names at most this many tests. The card lists more. */
const NAMES_IN_A_LINE = 5;
const aboutStyle =
  /^(?:.*\/)?(?:check[-_: ])?(?:\w*lint|format|fmt|style|spell(?:ing)?|prettier)(?:[-_: ](?!.*test)\w+)?$/i;
const aboutCoverage = /coverage.*(?:threshold|not reached|is less than)/i;

/** Picks the gates that run the base's tests on the new code. Any gate but a linter may run tests, or build for them. */
export const gatesForBaseTests = (gates: PlannedGate[]): PlannedGate[] =>
  withNeeded(
    gates.filter(({ name, floor }) => floor || !aboutStyle.test(name)),
    ({ blocking }) => blocking,
  );

export const isReporting = ({ blocking, report }: PlannedGate): boolean => blocking && report !== undefined;

/** The gates that run on the untouched base, to list its tests. */
export const gatesForBaseline = (gates: PlannedGate[]): PlannedGate[] => withNeeded(gates, isReporting);

/** New code is bound to miss a coverage threshold without its new tests, so that failure is ignored. */
function lacksOnlyCoverage({ detail, tests }: GateRun, altered: boolean): boolean {
  return aboutCoverage.test(detail) && (tests ? tests.ran > 0 && tests.failed === 0 : !altered);
}

/** Says why the base's tests did not pass on the new code, or returns null if they did. */
export function baseTestsObjection(
  branch: string,
  { baseTests }: Change,
  gates: PlannedGate[],
  { withBaseTests = [] }: Validation,
): string | null {
  if (!baseTests) return null;
  if (withBaseTests.length < gatesForBaseTests(gates).length)
    return `${branch}'s tests have not run on the new code`;
  const { altered } = baseTests;
  const red = withBaseTests.filter(
    (run) => run.blocking && run.status !== "passed" && !lacksOnlyCoverage(run, altered.length > 0),
  );
  if (red.length === 0) return null;
  const failed = red.flatMap(({ name, tests }) =>
    tests?.failed ? failedNames(tests, NAMES_IN_A_LINE) : `the gate ${name}`,
  );
  const cause = altered.length > 0 ? `, and the change alters ${altered.join(", ")}` : "";
  return `${branch}'s own tests fail on the new code (${failed.join("; ")})${cause}`;
}

/** Says why the reports do not show that every test of the base still runs, or returns null if they do. */
export function baselineObjection(
  branch: string,
  gates: PlannedGate[],
  { baseline = [] }: Validation,
): string | null {
  const objections = gates.filter(isReporting).flatMap(({ name }) => {
    const lost = baseline.find((run) => run.name === name)?.lostTests;
    if (!lost) return `the gate ${name} gave no report on ${branch} to compare with`;
    return [
      ...(lost.missing.length > 0 ? [`tests of ${branch} no longer run: ${lost.missing.join("; ")}`] : []),
      ...(lost.skipped.length > 0 ? [`tests of ${branch} are now skipped: ${lost.skipped.join("; ")}`] : []),
    ];
  });
  return objections.join(", and ") || null;
}
