import { filesUnderLfs, heldObjects } from "../../../adapters/git/clone/lfs-objects.ts";
import { eachPatchLine } from "../../../adapters/git/diffs.ts";
import { kindOfBlob } from "../../../adapters/git/file-kinds.ts";
import { wasCut } from "../../../adapters/lines.ts";
import { limits } from "../../../core/contracts/limits.ts";
import type { Sides } from "../../../core/judging/test-material.ts";
import type { ChangedFile } from "../../../core/policy/merging/change.ts";
import { lineRedactor } from "../../../core/policy/secrets/secrets.ts";
import { dropArtifact, saveArtifact } from "../../../db/jobs/artifacts.ts";
import { knownSecrets } from "../../services.ts";
import type { EffectContext } from "../handler.ts";

// The diff that people and the reviewer read, and all of the change that it does not show.

const mediaName =
  /\.(?:a?png|jpe?g|gif|webp|avif|heic|jxl|bmp|ico|icns|cur|tiff?|psd|woff2?|[to]tf|ttc|eot|mp[34]|m4[av]|og[gav]|opus|wav|flac|webm|mov)$/i;

/** `withheld` has each path of which the diff hides something, with the reason. */
export async function shownDiff(
  { mirror, job }: EffectContext,
  { base, head }: { base: string; head: string },
  secrets: string[],
): Promise<{ diff: string; withheld: string[] }> {
  const redactLine = lineRedactor(secrets);
  const isReviewed = job.pin.manifest.review_mode !== "off";
  const withheld = new Set<string>();
  let diff = "";
  let cutLines = 0;
  let path = "";
  await eachPatchLine(mirror, base, head, (line) => {
    const beginsFile = line.startsWith("diff --git ");
    if (beginsFile) path = line.replace(/^.* "?b\/|"$/gs, "");
    if (diff.length >= limits.diffUnits) {
      if (cutLines++ === 0 || beginsFile) withheld.add(`${path} (past the end of the stored diff)`);
      return;
    }
    const shown = redactLine(line);
    diff += `${shown}\n`;
    const isChange = /^[-+]/.test(line);
    if (isChange && shown !== line) withheld.add(`${path} (what looks like a secret is redacted)`);
    if (isChange && wasCut(line)) withheld.add(`${path} (a line is too long)`);
    if (isReviewed && diff.length > limits.reviewedDiffUnits)
      withheld.add(`${path} (too much for the reviewer)`);
  });
  if (cutLines > 0) diff += `[… ${cutLines} more lines of the diff were cut]\n`;
  return { diff, withheld: [...withheld] };
}

/** Stores the diff that goes to the gates, and gives what it withholds. */
export async function saveDiff(context: EffectContext, secrets: string[]): Promise<string[]> {
  const { db, job } = context;
  const { diff, withheld } = await shownDiff(context, job, secrets);
  await saveArtifact(db, job.id, "diff", Buffer.from(diff));
  await dropArtifact(db, job.id, "work-diff");
  return withheld;
}

/** Stores the diff of a pass's work, which people can then read even if it never gets to the gates. */
export async function saveWorkDiff(context: EffectContext, base: string, head: string): Promise<void> {
  const { diff } = await shownDiff(context, { base, head }, await knownSecrets(context));
  await saveArtifact(context.db, context.job.id, "work-diff", Buffer.from(`${head}\n${diff}`));
}

/** New content for which git shows no lines. A picture, font or recording is one by both its name and its bytes. */
export async function opaqueFiles(
  { mirror, job }: EffectContext,
  { base, head }: Sides,
  files: ChangedFile[],
): Promise<string[]> {
  const removed = new Set(
    files.flatMap(({ path, deleted }) => (deleted && base.entries.get(path)?.id) || []),
  );
  const pointers = new Map(
    (await filesUnderLfs(mirror, job.head)).map(({ path, pointer }) => [path, pointer]),
  );
  const objects = pointers.size > 0 ? await heldObjects(mirror) : null;
  const found: string[] = [];
  for (const { path, binary } of files) {
    const entry = head.entries.get(path);
    // A file that was only moved, or made executable, holds nothing new.
    if (
      !entry ||
      entry.id === base.entries.get(path)?.id ||
      (removed.has(entry.id) && !base.entries.has(path))
    )
      continue;
    if (entry.mode === "160000") found.push(`${path} (a submodule's commits)`);
    const pointer = pointers.get(path);
    if (!binary && !pointer) continue;
    const content = pointer ? objects?.get(pointer.oid)?.blob : entry.id;
    const kind = content && mediaName.test(path) ? await kindOfBlob(mirror, content) : null;
    if (!/^(?:image|font|audio|video)\/|fontobject|\/ogg/.test(kind?.mime ?? ""))
      found.push(`${path} (${pointer ? "in Git LFS" : "binary to git"})`);
  }
  return found;
}
