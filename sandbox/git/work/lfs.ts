import { objectPath, POINTER_BYTES, pointerIn } from "../../../core/formats/lfs-pointer.ts";
import { checksum } from "../lfs-filters.ts";
import { type Change, isFile, sameEntry, word } from "./entries.ts";
import type { View } from "./view.ts";

/** How many files one script asks about. */
const BATCH = 100;

/**
 * Puts the content in place of each new Git LFS pointer, so that it leaves the box with the rest of the work. The worker
 * makes a pointer of it again. The content is the file on disk, or else in git's folder, as it is for a stash.
 */
export async function withLfsContent(
  view: View,
  changes: Change[],
  lfsPaths: Set<string>,
): Promise<Change[]> {
  // The worker has the content of a file that was only moved.
  const known = new Set(changes.map(({ from }) => from.id));
  const files = changes.filter(({ path, to }) => lfsPaths.has(path) && isFile(to) && !known.has(to.id));
  const texts = await view.texts(
    files.map(({ to }) => to.id),
    POINTER_BYTES,
  );
  const searches = files.flatMap(({ path, to }) => {
    const oid = pointerIn(texts.get(to.id) ?? "")?.oid;
    const script = `for file in ${word(`./${path}`)} "$GIT_DIR/theirs/lfs/objects/${objectPath(oid ?? "")}"; do
  [ -f "$file" ] || continue
  ${checksum}
  if [ "$oid" = ${oid} ]; then git hash-object -w --no-filters -- "$file"; break; fi
done`;
    return oid ? [{ path, script }] : [];
  });
  const contents = new Map<string, string>();
  for (let at = 0; at < searches.length; at += BATCH) {
    const batch = searches.slice(at, at + BATCH);
    const blobs = await view.each(batch.map(({ script }) => script));
    for (const [index, { path }] of batch.entries()) contents.set(path, blobs[index]?.trim() ?? "");
  }
  return changes
    .map((change) => ({ ...change, to: { ...change.to, id: contents.get(change.path) || change.to.id } }))
    .filter(({ path, from, to }) => !contents.has(path) || !sameEntry(from, to));
}
