import type { Check } from "../../contracts/projects/check.ts";

export interface DoctorVerdict {
  status: Check["status"];
  text: string;
  /** What was not checked, and so could still stop a card. */
  unchecked: string[];
}

/** Whether a proof got past `setup`. */
export const isSetUp = (checks: Check[]): boolean =>
  checks.some(({ name, status }) => /(^|: )setup$/.test(name) && status === "ok");

/** Sums up a run of `doctor`. `proved` says that it was asked to run `setup` and the gates. */
export function verdictOn(checks: Check[], proved: boolean): DoctorVerdict {
  const count = (wanted: Check["status"]): number => checks.filter(({ status }) => status === wanted).length;
  const [failed, warnings] = [count("failed"), count("warning")];
  const hasRun = proved && isSetUp(checks);
  const unchecked = [
    ...(hasRun
      ? []
      : [`Whether setup and the gates pass.${proved ? "" : " Proving a project's box runs them."}`]),
    "Whether the agent starts and its model accepts the key. Only a card asks the model.",
  ];
  if (failed > 0)
    return { status: "failed", text: `${failed} of ${checks.length} checks failed.`, unchecked };
  if (warnings === 0) return { status: "ok", text: `All ${checks.length} checks passed.`, unchecked };
  const text = `${warnings} of ${checks.length} checks ${warnings > 1 ? "need" : "needs"} attention.`;
  return { status: "warning", text, unchecked };
}
