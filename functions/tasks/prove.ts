import { sourceOf } from "../../adapters/git/bundles.ts";
import { commitFile } from "../../adapters/git/commit-file.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { Ending } from "../../core/contracts/boxes/box.ts";
import type { Pin } from "../../core/contracts/jobs/effect.ts";
import type { PlannedGate } from "../../core/contracts/jobs/evidence.ts";
import type { Check } from "../../core/contracts/projects/check.ts";
import { manifestPath } from "../../core/contracts/projects/manifest.ts";
import type { Proof } from "../../core/contracts/projects/redraft.ts";
import { describeEnding } from "../../core/formats/endings.ts";
import { gatesFor } from "../../core/policy/gates/floor.ts";
import { remedyFor } from "../../core/policy/gates/proof-remedies.ts";
import { boxOfGate } from "../../core/policy/gates/sharing.ts";
import { objectionTo, resultsOf, type TestReport } from "../../core/policy/gates/test-reports.ts";
import { gateCommand } from "../boxes/gate-command.ts";
import { readReport } from "../boxes/gate-report.ts";
import { type Ran, readOutput } from "../boxes/output.ts";
import { withFreshBuild } from "../boxes/setup-builds.ts";
import { boxSpec, withCredentials } from "../boxes/spec.ts";
import { knownSecrets, type WorkerServices } from "../services.ts";
import type { Reporter } from "./progress.ts";

/** For a step whose command exited with 0. */
function passedCheck({ name, blocking }: Omit<PlannedGate, "floor">, report?: TestReport | Ending): Check {
  const objection = report && ("end" in report ? describeEnding(report) : objectionTo(report));
  if (!objection) {
    const tests =
      report && "cases" in report ? ` Its report has ${resultsOf(report.cases).ran} tests that ran.` : "";
    return { name, status: "ok", message: `It passes on the base.${tests}` };
  }
  return {
    name,
    status: blocking ? "failed" : "warning",
    message: `It exited with status 0, but ${objection}.`,
    remedy: "Have the command write JUnit XML to the path that its report names, with every test passing.",
  };
}

/** The end of a red step's output that an agent gets to read. */
const FAULT_LINES = 100;
const FAULT_LINE_UNITS = 400;

export interface ProofHooks {
  /** Gets each failure that another manifest might mend. One of the box itself is none. */
  fault?(fault: Proof["faults"][number]): void;
  /** Called after the last gate, to run more commands in the same box. */
  inspect?(run: (command: string, timeoutMs: number) => Promise<Ran>): Promise<void>;
}

const isOfTheBox = ({ end }: Ending): boolean =>
  ["box_failed", "out_of_disk", "lost", "not_started", "killed"].includes(end);

/** The base as it will be once the draft is committed, since gates read that file too. The commit is never pushed. */
function withDraft({ mirror }: ProjectPorts, base: string, text: string): Promise<string> {
  const change = { path: manifestPath, text, message: "chore: try a manifest" };
  return commitFile(mirror.dir, base, change);
}

/** Runs a manifest's `setup` and all its gates on the base, one after another. `draft` is its text, if it is not committed. */
export async function* prove(
  services: WorkerServices,
  ports: ProjectPorts,
  { pin: { manifest, baseBranch }, base, draft }: { pin: Pin; base: string; draft: string | null },
  id: string,
  progress: Reporter,
  hooks: ProofHooks = {},
): AsyncGenerator<Check> {
  const { project, box } = ports;
  const commit = draft === null ? base : await withDraft(ports, base, draft);
  const shared = await withFreshBuild(ports, boxSpec(project, manifest, { id, baseBranch, base, commit }));
  const gates = gatesFor(manifest, Object.keys(manifest.components));
  const steps: Omit<PlannedGate, "floor">[] = [
    { name: "setup", command: "true", timeoutMs: 60_000, blocking: true },
    ...gates.map((gate) => ({ ...gate, name: `gate ${gate.name}` })),
  ];
  const { signal } = new AbortController();

  async function run(
    key: string,
    step: Parameters<typeof gateCommand>[1],
    spec = shared,
  ): Promise<Ran & { output: string }> {
    const gate = gateCommand(key, step);
    await box.start(spec, await withCredentials(services.vault, project, gate, "gate"), sourceOf(ports));
    const lines: string[] = [];
    const ran = await readOutput(box.follow(spec.id, key, signal), await knownSecrets(services), {
      line(_, line) {
        progress.printed(line);
        if (lines.push(line.slice(0, FAULT_LINE_UNITS)) > FAULT_LINES) lines.shift();
      },
    });
    return { ...ran, output: lines.join("\n") };
  }

  let spec = shared;
  try {
    for (const [index, step] of steps.entries()) {
      const { name, command, blocking } = step;
      const key = String(index);
      progress.doing(index === 0 ? "Preparing a box and running setup" : `Running the ${name}: ${command}`);
      if (spec !== shared) await box.remove(spec.id);
      spec = step.ownBox ? { ...shared, id: boxOfGate(id, step) } : shared;
      const { ending, tail, output } = await run(key, step, spec);
      if (ending.end === "exited" && ending.code === 0) {
        const secrets = await knownSecrets(services);
        const check = passedCheck(
          step,
          step.report && (await readReport(ports, { spec, key, signal }, step.report, secrets)),
        );
        if (check.status === "failed") hooks.fault?.({ name, output: `${output}\n${check.message}` });
        yield check;
        continue;
      }
      if (blocking && !isOfTheBox(ending))
        hooks.fault?.({ name, output: `${output}\n(${describeEnding(ending)})` });
      const cause = "message" in ending ? ending.message : describeEnding(ending);
      yield {
        name,
        status: blocking ? "failed" : "warning",
        message: `${cause.replace(/^its? /, (it) => `I${it.slice(1)}`)}\n${tail}`.trim(),
        ...remedyFor({
          project,
          ending,
          tail,
          command: ending.end === "setup_failed" ? ending.command : command,
        }),
      };
      if (index === 0) return;
    }
    let next = steps.length;
    await hooks.inspect?.((command, timeoutMs) => run(String(next++), { command, timeoutMs }));
  } finally {
    for (const used of new Set([spec.id, id])) await box.remove(used);
  }
}
