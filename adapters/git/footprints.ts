import { crc32 } from "node:zlib";
import { LRUCache } from "lru-cache";
import { eachLine } from "../lines.ts";
import { lines } from "./history.ts";
import type { Mirror } from "./mirror.ts";
import { gitStream } from "./run.ts";

/**
 * What a commit changes, as checksums of lines and of paths. It is a cheap way to find commits that may be related.
 * Lines that only move are left out, and so are those without a letter or a digit.
 */
export interface Footprint {
  added: number[];
  removed: number[];
  files: number[];
}

const known = new LRUCache<string, Footprint>({
  maxSize: 4_000_000,
  sizeCalculation: ({ added, removed, files }) => 50 + added.length + removed.length + files.length,
});

async function readFootprints({ dir }: Mirror, spans: string[]): Promise<Map<string, Footprint>> {
  const blank = () => ({ gains: new Map<number, number>(), files: [] as number[] });
  const read = new Map(spans.map((span) => [span.slice(0, 40), blank()]));
  const args = ["diff-tree", "--stdin", "--unified=0", "--no-renames", "--diff-merges=first-parent"];
  let current = blank();
  let inHunk = false;
  await eachLine(gitStream(dir, args, { input: lines(spans) }), (line) => {
    current = read.get(line) ?? current;
    if (line.startsWith("diff --git ")) {
      current.files.push(crc32(line));
      inHunk = false;
    } else if (line.startsWith("@@ ")) inHunk = true;
    else if (inHunk && /^[+-].*?[\p{L}\p{N}]/u.test(line)) {
      const sum = crc32(line.slice(1));
      current.gains.set(sum, (current.gains.get(sum) ?? 0) + (line.startsWith("+") ? 1 : -1));
    }
  });
  const withSign = (gains: Map<number, number>, sign: number): number[] =>
    [...gains].flatMap(([sum, gain]) => (Math.sign(gain) === sign ? sum : []));
  return new Map(
    [...read].map(([commit, { gains, files }]) => [
      commit,
      { added: withSign(gains, 1), removed: withSign(gains, -1), files },
    ]),
  );
}

/**
 * Reads all uncached footprints in one run of git. The map keeps the order of `commits`. A commit in `starts` is
 * compared with the commit given there, and not with its parent.
 */
export async function footprintsOf(
  mirror: Mirror,
  commits: string[],
  starts: Map<string, string> = new Map(),
): Promise<Map<string, Footprint>> {
  const spanOf = (commit: string): string =>
    starts.has(commit) ? `${commit} ${starts.get(commit)}` : commit;
  const kept = new Map(commits.map((commit) => [commit, known.get(spanOf(commit))]));
  const missing = [...kept].flatMap(([commit, footprint]) => (footprint ? [] : spanOf(commit)));
  for (const [commit, footprint] of missing.length > 0 ? await readFootprints(mirror, missing) : []) {
    known.set(spanOf(commit), footprint);
    kept.set(commit, footprint);
  }
  return kept as Map<string, Footprint>;
}
