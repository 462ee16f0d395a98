import { StringDecoder } from "node:string_decoder";
import { filesUnderLfs, heldObjects, madeBetween } from "../../../adapters/git/clone/lfs-objects.ts";
import type { Mirror } from "../../../adapters/git/mirror.ts";
import { gitStream } from "../../../adapters/git/run.ts";
import { secretIn } from "../../../core/policy/secrets/secrets.ts";
import type { EffectContext } from "../handler.ts";

/** A longer line is searched in pieces, which overlap by this much. */
const OVERLAP = 8192;

/** Maps each line of a blob that seems to hold a secret to its kind. */
async function secretLines({ dir }: Mirror, blob: string, secrets: string[]): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  const search = (line: string): void => {
    // UTF-16 and UTF-32 put NULs between the characters of a token.
    const kind =
      secretIn(line, secrets) ?? (line.includes("\0") && secretIn(line.replaceAll("\0", ""), secrets));
    if (kind) found.set(line, kind);
  };
  const decoder = new StringDecoder("utf8");
  let rest = "";
  for await (const chunk of gitStream(dir, ["cat-file", "blob", blob])) {
    const lines = (rest + decoder.write(chunk)).split("\n");
    rest = lines.pop() ?? "";
    lines.forEach(search);
    if (rest.length < 16 * OVERLAP) continue;
    search(rest);
    rest = rest.slice(-OVERLAP);
  }
  search(rest);
  return found;
}

/** Lists the Git LFS objects that a push of the job's commits would upload, with the kinds of secret that each adds. */
export async function scanLfsObjects(
  { mirror, job }: EffectContext,
  secrets: string[],
): Promise<{ path: string; blob: string; kinds: string[] }[]> {
  const scanned = [];
  for (const { path, blob } of await madeBetween(mirror, job.base, job.head)) {
    const lines = await secretLines(mirror, blob, secrets);
    const before = lines.size > 0 && (await filesUnderLfs(mirror, job.base)).find((it) => it.path === path);
    const earlier =
      before && (before.pointer ? (await heldObjects(mirror)).get(before.pointer.oid)?.blob : before.id);
    if (earlier) for (const line of (await secretLines(mirror, earlier, secrets)).keys()) lines.delete(line);
    scanned.push({ path, blob, kinds: [...new Set(lines.values())] });
  }
  return scanned;
}
