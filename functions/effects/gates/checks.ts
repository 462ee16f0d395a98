import { commitEdits, sidesOf } from "../../../adapters/git/trees.ts";
import type { BoxSpec } from "../../../core/contracts/boxes/box.ts";
import { limits } from "../../../core/contracts/limits.ts";
import { isMissingProgram } from "../../../core/formats/endings.ts";
import { strictShell } from "../../../core/formats/strict-shell.ts";
import { testMaterial } from "../../../core/judging/test-material.ts";
import { standbyOf } from "../../../core/policy/boxes/standby.ts";
import { FEW } from "../../../core/policy/merging/change.ts";
import { readArtifact, saveArtifact } from "../../../db/jobs/artifacts.ts";
import { troubleOf } from "../../boxes/command.ts";
import { commandOf, testsCommand } from "../../boxes/gate-command.ts";
import type { Ran } from "../../boxes/output.ts";
import { boxSpec } from "../../boxes/spec.ts";
import { followCommand, keyOf, startCommand } from "../commands.ts";
import { restoreWork } from "../commits.ts";
import type { EffectContext, Handler } from "../handler.ts";

// The factory's own commands, each in a box that no agent has been in.

const INVENTORY_UNITS = 32 * 1024 * 1024;

export function specFor({ project, job, open, box }: EffectContext, id: string, commit: string): BoxSpec {
  // A box trusts its base, and shares what it prepares from it. A forecast is not merged yet, and gets no such trust.
  const base = (open.effect.ahead && job.gates.ahead?.on.base) || job.base;
  return {
    ...boxSpec(project, job.pin.manifest, { id, baseBranch: job.baseBranch, base, commit }),
    disposable: true,
    ...(box.standBy && { standby: standbyOf(job) }),
  };
}

export const succeeded = ({ ending }: Ran): boolean => ending.end === "exited" && ending.code === 0;

export const inventory: Handler<"inventory"> = {
  run(context, { box, of, command }) {
    const spec = specFor(context, box, context.job[of]);
    return startCommand(context, spec, commandOf(keyOf(context), strictShell(command), limits.gateMs));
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

/** Runs the gates on the base with only the changed test files put in. Only a `test` gate's failure counts. */
export const probe: Handler<"probe"> = {
  async run(context, { box, gates }) {
    const { mirror, job } = context;
    await restoreWork(context);
    const sides = await sidesOf(mirror, job.base, job.head);
    const tests = await testMaterial(sides, sides.base.differences(sides.head));
    const edits = new Map(
      tests.flatMap((path) => sides.head.entries.get(path) ?? []).map((it) => [it.path, it]),
    );
    const commit = await commitEdits(mirror, job.base, edits, "The changed tests alone");
    return startCommand(context, specFor(context, box, commit), testsCommand(keyOf(context), gates));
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
