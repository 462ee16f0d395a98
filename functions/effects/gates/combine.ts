import { isDeepStrictEqual } from "node:util";
import { changedFiles } from "../../../adapters/git/diffs.ts";
import { sidesOf } from "../../../adapters/git/trees.ts";
import { compare } from "../../../core/judging/compare.ts";
import { withRules } from "../../../core/lifecycle/syncing.ts";
import { extentOf } from "../../../core/policy/merging/change.ts";
import { boxKey } from "../../boxes/proof.ts";
import { keepWork, restoreWork } from "../commits.ts";
import { takeInBase } from "../forge/catch-up.ts";
import { newRules } from "../forge/rules.ts";
import type { Handler } from "../handler.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { withBaseTests } from "./inspect.ts";

/** Merges a forecast into the job's work, just as its turn will merge the base in. The commit is never pushed. */
export const combine: Handler<"combine"> = {
  async run(context, { on }) {
    const { mirror, project, job } = context;
    await restoreWork(context);
    await restoreWork({ ...context, job: { ...job, id: on.job, base: on.base, head: on.commit } });

    const rules = await newRules(context, on.base, on.base);
    const manifest = withRules(job.pin.manifest, rules);
    const isJudgedAlike =
      isDeepStrictEqual(rules, await newRules(context, on.commit, on.commit)) &&
      (await boxKey(context, manifest, on.base)) === (await boxKey(context, manifest, on.commit));
    if (!isJudgedAlike) return { end: "other_rules" };

    const { head, conflict } = await takeInBase(
      context,
      { head: job.head, base: job.base, seenTip: null },
      on.commit,
    );
    if (conflict) return { end: "conflict" };
    await keepWork(context, head, on.base);

    const expected = { ...context, job: { ...job, base: on.commit, head, pin: { ...job.pin, manifest } } };
    const [files, sides, content] = await Promise.all([
      changedFiles(mirror, on.commit, head),
      sidesOf(mirror, on.commit, head),
      fingerprintOf(expected),
    ]);
    const { undo, writtenTests } = await compare(sides, manifest, project.dockerfile);
    return {
      end: "combined",
      commit: head,
      ...content,
      rules,
      components: extentOf(manifest, files).components,
      changedTests: writtenTests.length,
      ...(undo.size > 0 && { baseTestsCommit: await withBaseTests(expected, undo) }),
    };
  },
};
