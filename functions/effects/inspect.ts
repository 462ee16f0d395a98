import { createHash } from "node:crypto";
import { changedFiles, eachChangedLine, eachPatchLine, pathsEverAdded } from "../../adapters/git/diffs.ts";
import { filteredPaths } from "../../adapters/git/index-file.ts";
import { type ChangedFile, FEW, reachOf } from "../../core/policy/change.ts";
import { lineRedactor, redact, secretIn } from "../../core/policy/secrets.ts";
import { suppressionIn } from "../../core/policy/suppressions.ts";
import { saveArtifact } from "../../db/artifacts.ts";
import { type Context, type Handler, knownSecrets } from "./handler.ts";
import { restoreWork } from "./work.ts";

const DIFF_UNITS = 5 * 1024 * 1024;

const fingerprint = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 8);

async function saveDiff({ db, mirror, job }: Context, secrets: string[]): Promise<void> {
  const redactLine = lineRedactor(secrets);
  let diff = "";
  let cutLines = 0;
  await eachPatchLine(mirror, job.base, job.head, (line) => {
    if (diff.length < DIFF_UNITS) diff += `${redactLine(line)}\n`;
    else cutLines++;
  });
  if (cutLines > 0) diff += `[… ${cutLines} more lines of the diff were cut]\n`;
  await saveArtifact(db, job.id, "diff", Buffer.from(diff));
}

async function addedSuppressions({ mirror, job }: Context): Promise<string[]> {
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
  return [...new Set(added.map(({ finding }) => finding))].slice(0, FEW);
}

/** Each finding carries a fingerprint, so that letting one through never lets a different one through. */
async function addedSecrets(
  { mirror, job }: Context,
  secrets: string[],
  files: ChangedFile[],
): Promise<string[]> {
  const found = new Set<string>();
  // The history shows what a later commit removed. Only the net diff shows what a merge commit added.
  for (const of of ["history", "net"] as const) {
    await eachChangedLine(mirror, { base: job.base, head: job.head, of }, ({ path, added, text }) => {
      const kind = added && secretIn(text, secrets);
      if (kind) found.add(`${kind} in ${path} (${fingerprint(text)})`);
    });
  }
  // Boxes apply no filter, so a file that git-crypt should hide would be pushed in the clear.
  const written = files.filter(({ deleted }) => !deleted).map(({ path }) => path);
  for (const { path, filter } of await filteredPaths(mirror.dir, job.base, written)) {
    found.add(`${path}, which is not stored through its ${filter} filter`);
  }
  for (const path of await pathsEverAdded(mirror, job.base, job.head)) {
    const kind = secretIn(path, secrets);
    if (kind) found.add(`${kind} in a file's name (${fingerprint(path)})`);
  }
  const all = [...found].sort();
  const rest = all.slice(FEW);
  return rest.length === 0
    ? all
    : [...all.slice(0, FEW), `${rest.length} more (${fingerprint(rest.join())})`];
}

export const inspect: Handler<"inspect"> = {
  async run(context) {
    const { mirror, job } = context;
    await restoreWork(context);
    const known = await knownSecrets(context);
    const files = await changedFiles(mirror, job.base, job.head);
    const [suppressions, secrets] = await Promise.all([
      addedSuppressions(context),
      addedSecrets(context, known, files),
      saveDiff(context, known),
    ]);
    const reach = reachOf(job.pin.manifest, files);
    const shown = (lines: string[]): string[] => lines.map((line) => redact(line, known));
    return {
      ...reach,
      base: job.base,
      commit: job.head,
      outsideComponents: shown(reach.outsideComponents),
      protectedPaths: shown(reach.protectedPaths),
      suppressions: shown(suppressions),
      secrets: shown(secrets),
    };
  },
};
