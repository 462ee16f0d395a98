import type { Command } from "../../core/contracts/boxes/box.ts";
import type { PlannedGate } from "../../core/contracts/jobs/evidence.ts";
import { shellWord } from "../../core/formats/shell.ts";
import { strictShell } from "../../core/formats/strict-shell.ts";
import { markStart } from "../artifacts/scripts.ts";
import { eachReport } from "./gate-report.ts";

export const commandOf = (key: string, argv: string[], timeoutMs: number): Command => ({
  key,
  argv,
  stdin: "",
  env: {},
  timeoutMs,
  silenceMs: null,
});

/** Keeps the order of what a command prints. */
const JOIN_STREAMS = "exec 2>&1";

/** Gates share a box. So the first notes the tracked files, and each later one gets them back as they were. */
const RESTORE_TRACKED = `(export GIT_INDEX_FILE=.git/before-gates; if [ -f $GIT_INDEX_FILE ]; then git diff-files -z --name-only | git checkout-index -f -z --stdin; else cp -p .git/index $GIT_INDEX_FILE; git add -u; fi)`;

/** A report that is there beforehand, committed or from an earlier gate, is not this gate's. */
export function gateCommand(
  key: string,
  {
    command,
    timeoutMs,
    report,
    artifacts,
  }: Pick<PlannedGate, "command" | "timeoutMs" | "report" | "artifacts">,
): Command {
  const before = [JOIN_STREAMS, RESTORE_TRACKED, ...(report ? [eachReport(report, 'rm -f "$file"')] : [])];
  // It comes last, so that a file that was put back does not count as written by the gate.
  if (artifacts) before.push(markStart(key));
  return commandOf(key, strictShell(command, before.join("; ")), timeoutMs);
}

/** Runs the gates in a row. Only a `test` gate's failure ends it. */
export function testsCommand(key: string, gates: PlannedGate[]): Command {
  const lines = gates.map(
    ({ command, floor }) => `${strictShell(command).map(shellWord).join(" ")}${floor ? "" : " || :"}`,
  );
  const timeoutMs = gates.reduce((sum, gate) => sum + gate.timeoutMs, 0);
  return commandOf(key, ["sh", "-ec", [JOIN_STREAMS, ...lines].join("\n")], timeoutMs);
}
