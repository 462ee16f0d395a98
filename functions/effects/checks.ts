import { transplant } from "../../adapters/git/commits.ts";
import { changedFiles } from "../../adapters/git/diffs.ts";
import type { BoxTrouble, ResultOf } from "../../core/contracts/effect.ts";
import type { PlannedGate } from "../../core/contracts/evidence.ts";
import { limits } from "../../core/contracts/limits.ts";
import { FEW } from "../../core/policy/change.ts";
import { isTestFile } from "../../core/policy/paths.ts";
import { readArtifact, saveArtifact } from "../../db/artifacts.ts";
import { boxSpec, describeEnding, gateCommand, isMissingProgram, shellCommand } from "../box-spec.ts";
import type { Ran } from "../output.ts";
import { completeProof } from "../proof.ts";
import { followCommand, keyOf, startCommand, troubleOf } from "./commands.ts";
import type { Context, Handler } from "./handler.ts";
import { restoreWork } from "./work.ts";

// The factory's own commands, each in a box that no agent has been in.

const INVENTORY_UNITS = 32 * 1024 * 1024;

const specFor = ({ project, job }: Context, id: string, commit: string) =>
  boxSpec(project, job.pin.manifest, { id, baseBranch: job.pin.baseBranch, base: job.base, commit });

const succeeded = ({ ending }: Ran): boolean => ending.end === "exited" && ending.code === 0;

function verdictOf(ran: Ran, { command }: PlannedGate): Exclude<ResultOf<"gate">, BoxTrouble> {
  const { ending, tail } = ran;
  if (succeeded(ran)) return { end: "ran", status: "passed", detail: "" };
  const why = `${describeEnding(ending)}.\n${tail}`.trim();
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

export const gate: Handler<"gate"> = {
  run(context, { box, commit, gate, of }) {
    const spec = specFor(context, box, commit);
    const learning = of === "proof" && spec.network ? { network: { ...spec.network, learn: true } } : {};
    return startCommand(
      context,
      { ...spec, ...learning },
      gateCommand(keyOf(context), gate.command, gate.timeoutMs),
    );
  },

  async follow(context, { box, gate, proves }, watch) {
    const ran = await followCommand(context, box, watch);
    if (watch.ending.aborted) return null;
    const trouble = troubleOf(ran);
    if (trouble) return trouble;
    if (proves && (succeeded(ran) || !gate.blocking)) await completeProof(context, box, proves);
    return verdictOf(ran, gate);
  },
};

export const inventory: Handler<"inventory"> = {
  run(context, { box, of, command }) {
    const spec = specFor(context, box, context.job[of]);
    return startCommand(context, spec, shellCommand(keyOf(context), command, limits.gateMs, false));
  },

  async follow(context, { box, of }, watch) {
    const { db, job } = context;
    const ids = new Set<string>();
    let units = 0;
    const stdout = (line: string): string => {
      units += line.length;
      if (units <= INVENTORY_UNITS && line.trim() !== "") ids.add(line.trim());
      return line;
    };
    const ran = await followCommand(context, box, watch, { stdout });
    if (watch.ending.aborted) return null;
    if (!succeeded(ran) || units > INVENTORY_UNITS) return troubleOf(ran) ?? { end: "unreadable" };
    if (of === "base") {
      await saveArtifact(db, job.id, "inventory", Buffer.from([...ids].join("\n")));
      return { end: "listed", missing: [] };
    }
    const onBase = await readArtifact(db, job.id, "inventory");
    if (!onBase) return { end: "unreadable" };
    const missing = onBase
      .toString()
      .split("\n")
      .filter((id) => id !== "" && !ids.has(id));
    return { end: "listed", missing: missing.slice(0, FEW).map((id) => id.slice(0, 200)) };
  },
};

/** Runs the `test` gates on the base with only the changed test files put in. */
export const probe: Handler<"probe"> = {
  async run(context, { box, gates }) {
    const { mirror, job } = context;
    await restoreWork(context);
    const files = await changedFiles(mirror, job.base, job.head);
    const tests = files.filter(({ path, deleted }) => !deleted && isTestFile(path)).map(({ path }) => path);
    const commit = await transplant(mirror, job.base, job.head, tests);
    const timeoutMs = gates.reduce((sum, gate) => sum + gate.timeoutMs, 0);
    const command = shellCommand(keyOf(context), 'for gate; do sh -ec "$gate" || exit; done', timeoutMs);
    command.argv.push("sh", ...gates.map((gate) => gate.command));
    return startCommand(context, specFor(context, box, commit), command);
  },

  async follow(context, { box }, watch) {
    const ran = await followCommand(context, box, watch);
    if (watch.ending.aborted) return null;
    // Only tests that ran and failed count: a time-out or a missing program shows nothing.
    const failsOnBase = ran.ending.end === "exited" && !succeeded(ran) && !isMissingProgram(ran.ending);
    return troubleOf(ran) ?? { end: "ran", failsOnBase };
  },
};
