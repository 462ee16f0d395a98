import { transplant } from "../../adapters/git/commits.ts";
import { changedFiles } from "../../adapters/git/diffs.ts";
import type { BoxTrouble, ResultOf } from "../../core/contracts/effect.ts";
import type { PlannedGate } from "../../core/contracts/evidence.ts";
import { limits } from "../../core/contracts/limits.ts";
import { FEW } from "../../core/policy/change.ts";
import { isTestFile } from "../../core/policy/paths.ts";
import { readArtifact, saveArtifact } from "../../db/artifacts.ts";
import { boxSpec, describeEnding, isMissingProgram } from "../box-spec.ts";
import { gateCommand, shellCommand } from "../gate-command.ts";
import type { Ran } from "../output.ts";
import { completeProof } from "../proof.ts";
import { followCommand, keyOf, startCommand, troubleOf } from "./commands.ts";
import type { Context, Handler } from "./handler.ts";
import { restoreWork } from "./work.ts";

// The factory's own commands, each in a box that no agent has been in.

const INVENTORY_UNITS = 32 * 1024 * 1024;

const specFor = ({ project, job }: Context, id: string, commit: string) => ({
  ...boxSpec(project, job.pin.manifest, { id, baseBranch: job.pin.baseBranch, base: job.base, commit }),
  disposable: true,
});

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
  run(context, { box, commit, gate, learns }) {
    const spec = specFor(context, box, commit);
    const learning = learns && spec.network ? { network: { ...spec.network, learn: true } } : {};
    return startCommand(
      context,
      { ...spec, ...learning },
      gateCommand(keyOf(context), gate.command, gate.timeoutMs),
    );
  },

  async follow(context, { box, gate, proves, learns }, watch) {
    const ran = await followCommand(context, box, watch);
    if (watch.ending.aborted) return null;
    const trouble = troubleOf(ran);
    if (trouble) return trouble;
    if (proves && (succeeded(ran) || !gate.blocking))
      await completeProof(context, learns ? box : null, proves);
    const blocked =
      context.project.network === "restricted" ? (await context.box.traffic?.(box))?.blocked : undefined;
    return { ...verdictOf(ran, gate), ...(blocked?.length && { blockedHosts: blocked.slice(0, FEW) }) };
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

/** Takes pairs: whether a gate is a `test` gate, and its command. */
const PROBE =
  'while [ $# -gt 0 ]; do sh -ec "$2" || { status=$?; [ "$1" = false ] || exit $status; }; shift 2; done';

/** Runs the gates on the base with only the changed test files put in. Only a `test` gate's failure counts. */
export const probe: Handler<"probe"> = {
  async run(context, { box, gates }) {
    const { mirror, job } = context;
    await restoreWork(context);
    const files = await changedFiles(mirror, job.base, job.head);
    const tests = files.filter(({ path, deleted }) => !deleted && isTestFile(path)).map(({ path }) => path);
    const commit = await transplant(mirror, job.base, job.head, tests);
    const timeoutMs = gates.reduce((sum, gate) => sum + gate.timeoutMs, 0);
    const command = shellCommand(keyOf(context), PROBE, timeoutMs);
    command.argv.push("sh", ...gates.flatMap((gate) => [String(gate.floor), gate.command]));
    return startCommand(context, specFor(context, box, commit), command);
  },

  async follow(context, { box }, watch) {
    const ran = await followCommand(context, box, watch);
    if (watch.ending.aborted) return null;
    // Only tests that ran and failed count: a time-out, a missing program or a lack of memory shows nothing.
    const { ending } = ran;
    const inconclusive = ending.end !== "exited" || isMissingProgram(ending) || ending.outOfMemory === true;
    return troubleOf(ran) ?? { end: "ran", failsOnBase: !inconclusive && !succeeded(ran), inconclusive };
  },
};
