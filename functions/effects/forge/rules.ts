import { isDeepStrictEqual } from "node:util";
import type { NewRules } from "../../../core/contracts/jobs/effect.ts";
import type { Manifest } from "../../../core/contracts/projects/manifest.ts";
import { loadManifest } from "../../../core/formats/manifest/manifest.ts";
import { isManifestProblem, manifestAt } from "../../base/branch.ts";
import type { EffectContext } from "../handler.ts";

/** What decides how a change is judged. A job takes these from the base that it has merged in. */
export const judgingKeys = [
  "setup",
  "after_checkout",
  "env",
  "validate",
  "components",
  "test_inventory",
  "require_failing_test",
  "protected_paths",
  "docs",
  "preview",
  "review_mode",
  "max_diff_lines",
  "max_touched_components",
] as const;

/** Null if it cannot be read. */
export async function rulesAt(context: EffectContext, commit: string): Promise<Manifest | null> {
  try {
    // A base branch without a manifest of its own goes by the default branch's.
    const fallback = async (): Promise<string> =>
      (await context.mirror.branches()).get((await context.forge.defaultBranch()) ?? "") ?? commit;
    const loaded = (await manifestAt(context, commit)) ?? (await manifestAt(context, await fallback()));
    return (loaded ?? loadManifest("")).manifest;
  } catch (error) {
    if (isManifestProblem(error)) return null;
    throw error;
  }
}

/** The base's rules, if they are not those that the job's evidence was gathered under. */
export async function newRules(
  context: EffectContext,
  base: string,
  baseTip: string,
): Promise<NewRules | undefined> {
  const { pin } = context.job;
  const change = context.job.change.inspected;
  const manifest = base === baseTip ? await rulesAt(context, base) : null;
  const changed = judgingKeys.filter(
    (key) => manifest && !isDeepStrictEqual(manifest[key], pin.manifest[key]),
  );
  // A stored change without `withheld` was inspected by a version that knew fewer conditions.
  if (changed.length === 0 && (!change || change.withheld)) return;
  return Object.fromEntries(changed.map((key) => [key, manifest?.[key] ?? null]));
}
