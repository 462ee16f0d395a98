import { changedFiles, eachChangedLine } from "../../../adapters/git/diffs.ts";
import { commitEdits, sidesOf } from "../../../adapters/git/trees.ts";
import { compare, type Edits } from "../../../core/judging/compare.ts";
import { suppressionIn } from "../../../core/policy/gates/suppressions.ts";
import { extentOf, few } from "../../../core/policy/merging/change.ts";
import { redact } from "../../../core/policy/secrets/secrets.ts";
import { knownSecrets } from "../../services.ts";
import { keepWork, restoreWork } from "../commits.ts";
import type { EffectContext, Handler } from "../handler.ts";
import { addedSecrets, fingerprint } from "./secret-scan.ts";
import { opaqueFiles, saveDiff } from "./shown-diff.ts";

async function addedSuppressions({ mirror, job }: EffectContext): Promise<string[]> {
  // A line that only moved, or was only indented, adds nothing.
  const balance = new Map<string, { finding: string; count: number }>();
  await eachChangedLine(mirror, { base: job.base, head: job.head, of: "net" }, ({ path, added, text }) => {
    const marker = suppressionIn(path, text);
    if (!marker) return;
    const key = `${path}\0${fingerprint(text.trim())}`;
    balance.set(key, {
      finding: `${marker} in ${path}`,
      count: (balance.get(key)?.count ?? 0) + (added ? 1 : -1),
    });
  });
  const added = [...balance.values()].filter(({ count }) => count > 0);
  return [...new Set(added.map(({ finding }) => finding))];
}

async function withBaseTests(context: EffectContext, undo: Edits): Promise<string> {
  const commit = await commitEdits(
    context.mirror,
    context.job.head,
    undo,
    "The new code with the base's tests",
  );
  await keepWork(context, commit);
  return commit;
}

export const inspect: Handler<"inspect"> = {
  async run(context) {
    const { mirror, job, project } = context;
    await restoreWork(context);
    const [known, files, sides] = await Promise.all([
      knownSecrets(context),
      changedFiles(mirror, job.base, job.head),
      sidesOf(mirror, job.base, job.head),
    ]);
    const [suppressions, secrets, hidden, opaque, judged] = await Promise.all([
      addedSuppressions(context),
      addedSecrets(context, known, files),
      saveDiff(context, known),
      opaqueFiles(context, sides, files),
      compare(sides, job.pin.manifest, project.dockerfile),
    ]);
    const extent = extentOf(job.pin.manifest, files);
    const redacted = (lines: string[]): string[] => lines.map((line) => redact(line, known));
    const shown = (lines: string[]): string[] => redacted(few(lines));
    return {
      ...extent,
      base: job.base,
      commit: job.head,
      outsideComponents: shown(extent.outsideComponents),
      protectedPaths: shown(judged.protectedPaths),
      gateFiles: shown(judged.gateFiles),
      ruleFiles: shown(judged.ruleFiles),
      deletedTests: shown(judged.deletedTests),
      changedTests: judged.writtenTests.length,
      withheld: shown([...opaque, ...hidden]),
      suppressions: shown(suppressions),
      secrets: redacted(secrets),
      ...(judged.undo.size > 0 && {
        baseTests: { commit: await withBaseTests(context, judged.undo), altered: shown(judged.alteredTests) },
      }),
    };
  },
};
