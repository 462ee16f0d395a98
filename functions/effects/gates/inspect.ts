import { changedFiles, eachChangedLine } from "../../../adapters/git/diffs.ts";
import { commitEdits, sidesOf } from "../../../adapters/git/trees.ts";
import type { Change } from "../../../core/contracts/jobs/evidence.ts";
import { compare, type Edits } from "../../../core/judging/compare.ts";
import { suppressionIn } from "../../../core/policy/gates/suppressions.ts";
import { extentOf, few } from "../../../core/policy/merging/change.ts";
import { redact } from "../../../core/policy/secrets/secrets.ts";
import { sendHeadAhead } from "../../boxes/standby.ts";
import { knownSecrets } from "../../services.ts";
import { keepWork, restoreWork } from "../commits.ts";
import type { EffectContext, Handler } from "../handler.ts";
import { withoutAgent } from "../persons-pull/standing.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { generatedAmong } from "./generated.ts";
import { addedSecrets, fingerprint } from "./secret-scan.ts";
import { opaqueFiles, saveDiff } from "./shown-diff.ts";

interface Suppression {
  path: string;
  marker: string;
}

async function addedSuppressions({ mirror, job }: EffectContext): Promise<Suppression[]> {
  // A line that only moved, or was only indented, adds nothing.
  const balance = new Map<string, Suppression & { count: number }>();
  await eachChangedLine(mirror, { base: job.base, head: job.head, of: "net" }, ({ path, added, text }) => {
    const marker = suppressionIn(path, text);
    if (!marker) return;
    const key = `${path}\0${fingerprint(text.trim())}`;
    balance.set(key, {
      path,
      marker,
      count: (balance.get(key)?.count ?? 0) + (added ? 1 : -1),
    });
  });
  return [...balance.values()].filter(({ count }) => count > 0);
}

const named = (suppressions: Suppression[]): string[] => [
  ...new Set(suppressions.map(({ path, marker }) => `${marker} in ${path}`)),
];

export async function withBaseTests(context: EffectContext, undo: Edits): Promise<string> {
  const commit = await commitEdits(
    context.mirror,
    context.job.head,
    undo,
    "The new code with the base's tests",
  );
  await keepWork(context, commit);
  return commit;
}

async function allComponents({ mirror, job }: EffectContext, own: string[]): Promise<string[]> {
  const whole = extentOf(job.pin.manifest, await changedFiles(mirror, job.base, job.head));
  return [...new Set([...whole.components, ...own])];
}

async function changeOf(context: EffectContext): Promise<Change> {
  const { mirror, job, project } = context;
  // In a person's pull request only what the factory adds is judged. The gates are still those of all of it.
  const since = await withoutAgent(context);
  const own = { ...context, job: { ...job, base: since } };
  const [known, files, sides, content] = await Promise.all([
    knownSecrets(context),
    changedFiles(mirror, since, job.head),
    sidesOf(mirror, since, job.head),
    fingerprintOf(context),
  ]);
  const paths = files.map(({ path }) => path);
  const generated = await generatedAmong(mirror, job.base, paths);
  const [suppressions, secrets, hidden, opaque, judged] = await Promise.all([
    addedSuppressions(own),
    addedSecrets(context, known, files, since),
    saveDiff(own, known),
    opaqueFiles(context, sides, files),
    compare(sides, job.pin.manifest, project.dockerfile),
  ]);
  const byHand = suppressions.filter(({ path }) => !generated.has(path));
  // What the change itself marks as generated is not worth a repair pass either. But a person has to agree to that.
  const marked = await generatedAmong(
    mirror,
    job.head,
    byHand.map(({ path }) => path),
  );
  const excused = named(byHand.filter(({ path }) => marked.has(path)));
  const extent = extentOf(
    job.pin.manifest,
    files.map((file) => (generated.has(file.path) ? { ...file, lines: 0 } : file)),
  );
  const redacted = (lines: string[]): string[] => lines.map((line) => redact(line, known));
  const shown = (lines: string[]): string[] => redacted(few(lines));
  return {
    ...extent,
    ...(since !== job.base && {
      components: await allComponents(context, extent.components),
      ownComponents: extent.components,
    }),
    base: job.base,
    commit: job.head,
    ...content,
    outsideComponents: shown(extent.outsideComponents),
    protectedPaths: shown(judged.protectedPaths),
    gateFiles: shown([...judged.gateFiles, ...excused.map((it) => `${it}, which it marks as generated`)]),
    ruleFiles: shown(judged.ruleFiles),
    deletedTests: shown(judged.deletedTests),
    changedTests: judged.writtenTests.length,
    withheld: shown([...opaque, ...hidden]),
    suppressions: shown(named(byHand.filter(({ path }) => !marked.has(path)))),
    secrets: redacted(secrets),
    ...(since === job.base &&
      judged.undo.size > 0 && {
        baseTests: {
          commit: await withBaseTests(context, judged.undo),
          altered: shown(judged.alteredTests),
        },
      }),
  };
}

export const inspect: Handler<"inspect"> = {
  async run(context) {
    await restoreWork(context);
    const [change] = await Promise.all([changeOf(context), sendHeadAhead(context)]);
    return change;
  },
};
