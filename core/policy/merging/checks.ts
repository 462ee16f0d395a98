import type { Checks, RedCheck } from "../../contracts/jobs/evidence.ts";
import { FEW } from "./change.ts";

export interface ReportedCheck extends RedCheck {
  state: "passed" | "pending" | "failed";
}

export interface Expectation {
  name: string;
  matches(check: ReportedCheck): boolean;
}

export const named = (name: string): Expectation => ({ name, matches: (check) => check.name === name });
export const anyCheck: Expectation = { name: "any check", matches: () => true };

export interface CheckReport {
  checks: ReportedCheck[];
  required: Expectation[];
  /** Work that is under way, and may yet add checks: a later job of a workflow has none until it starts. */
  underWay: string[];
  /** Why there may be checks that are not listed. */
  blindSpot?: string;
}

const namesOf = (checks: { name: string }[]): string[] => [...new Set(checks.map(({ name }) => name))].sort();
const listed = (names: string[]): string =>
  names.slice(0, FEW).join(", ") + (names.length > FEW ? ` and ${names.length - FEW} more` : "");

/** The required checks count. Where there are none, all count, and those in `expected` have to be among them. */
export function judgeChecks(report: CheckReport, expected: Expectation[], settleMs: number): Checks {
  const { checks, required, underWay } = report;
  const open = required.length === 0;
  const counted = checks.filter((check) => open || required.some(({ matches }) => matches(check)));
  const absent = namesOf((open ? expected : required).filter(({ matches }) => !counted.some(matches)));
  const red = counted.filter(({ state }) => state === "failed").map(({ name, log }) => ({ name, log }));
  const pending = namesOf(counted.filter(({ state }) => state === "pending"));
  const busy = underWay.length > 0;
  const missing = busy ? [] : absent;
  const running = busy ? [...pending, ...absent] : pending;
  if (open && running.length === 0) running.push(...underWay);

  const lists = { reported: namesOf(counted), red, running, missing };
  if (red.length > 0) return { state: "failed", message: `checks failed: ${listed(namesOf(red))}`, ...lists };
  if (missing.length > 0)
    return { state: "pending", message: `expected checks have not appeared: ${listed(missing)}`, ...lists };
  if (running.length > 0)
    return { state: "pending", message: `checks are still running: ${listed(running)}`, ...lists };
  if (open && report.blindSpot) return { state: "unreadable", message: report.blindSpot };
  const message = counted.length > 0 ? "the checks passed" : "the repository has no CI";
  return { state: "passed", message, ...lists, ...(open && { settleMs }) };
}

/** What stands between these checks and a merge, by name. */
export const unmetChecks = ({ red, running = [], missing = [], message }: Checks): string[] =>
  red ? [...namesOf(red), ...running, ...missing] : [message];

/** Differs between two readings exactly when a job would decide differently. */
export function checksMark({ state, reported, red = [], missing = [] }: Checks): string {
  return JSON.stringify([state, state === "passed" ? reported : [namesOf(red), missing]]);
}
