import { distance } from "fastest-levenshtein";
import type { TestResults } from "../../contracts/jobs/evidence.ts";
import type { TestCase } from "../../formats/junit.ts";
import { FEW, few } from "../merging/change.ts";

/** A gate's tests, or what is wrong with its report. */
export type TestReport = { cases: TestCase[] } | { problem: string };

type Outcome = Pick<TestCase, "name" | "status">;

const NAME_UNITS = 300;
/** The search for renamed tests is capped, since it compares each lost test with each new one. */
const MOST_RENAMED = 1000;

export function resultsOf(cases: TestCase[]): TestResults {
  const failed = cases.filter(({ status }) => status === "failed");
  return {
    ran: cases.filter(({ status }) => status !== "skipped").length,
    failed: failed.length,
    failures: failed.slice(0, FEW).map(({ name, message }) => ({ name: name.slice(0, NAME_UNITS), message })),
  };
}

export const failedNames = ({ failed, failures }: TestResults, most = FEW): string[] =>
  few(
    failures.map(({ name }) => name),
    most,
    failed,
  );

/** Says why a gate's report makes it red although its command exited with 0, or returns null. */
export function objectionTo(report: TestReport): string | null {
  if ("problem" in report) return report.problem;
  const { ran, failed } = resultsOf(report.cases);
  if (failed > 0) return `its report has ${failed} failed ${failed === 1 ? "test" : "tests"}`;
  return ran === 0 ? "its report has no test that ran" : null;
}

/** Lists the tests that ran more often in `cases` than in `others`, once for each extra run. */
function surplus(cases: Outcome[], others: Outcome[]): string[] {
  const balance = new Map<string, number>();
  for (const { name, status } of others)
    if (status !== "skipped") balance.set(name, (balance.get(name) ?? 0) + 1);
  return cases.flatMap(({ name, status }) => {
    const left = balance.get(name) ?? 0;
    if (status === "skipped") return [];
    balance.set(name, left - 1);
    return left > 0 ? [] : name;
  });
}

function isRenaming(before: string, after: string): boolean {
  const [from = "", to = ""] = [before, after].map((name) => name.split(" > ").at(-1)?.slice(0, NAME_UNITS));
  return distance(from, to) <= Math.max(from.length, to.length) / 3;
}

/**
 * Lists the tests that ran on the base and not on the change. A renamed test is not lost: one that passed on the new
 * code under its old name, in `withBaseTests`, and whose name is close to that of a new test.
 */
export function lostTests(
  onBase: Outcome[],
  onHead: Outcome[],
  withBaseTests: Outcome[],
): { missing: string[]; skipped: string[] } {
  const namesOf = (cases: Outcome[], wanted: Outcome["status"]): Set<string> =>
    new Set(cases.flatMap(({ name, status }) => (status === wanted ? name : [])));
  const [skipped, stillPass] = [namesOf(onHead, "skipped"), namesOf(withBaseTests, "passed")];
  const gone = surplus(onBase, onHead);
  const fresh = gone.length <= MOST_RENAMED ? surplus(onHead, onBase) : [];
  const missing = gone.filter((name) => {
    if (skipped.has(name)) return false;
    const heir = stillPass.has(name) ? fresh.findIndex((other) => isRenaming(name, other)) : -1;
    return heir === -1 || fresh.splice(heir, 1).length === 0;
  });
  const shown = (names: string[]): string[] => few(names.map((name) => name.slice(0, NAME_UNITS)));
  return { missing: shown(missing), skipped: shown(gone.filter((name) => skipped.has(name))) };
}
