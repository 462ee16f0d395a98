import { notesIn, type WorkNotes } from "../../core/formats/work-notes.ts";
import type { FileOutcome } from "../../core/policy/gates/left-out.ts";
import { type Bundle, chunksOf, type Source } from "../../core/ports/box.ts";
import type { Forge } from "../../core/ports/forge.ts";
import { supplementOf } from "./clone/supplement.ts";
import { lines } from "./history.ts";
import type { Mirror } from "./mirror.ts";
import { readObjects } from "./objects.ts";
import { git, gitStream } from "./run.ts";

// `git bundle` wants refs, and checks less of what it takes in than `index-pack --strict`. A bundle is only
// a short header before a pack (see gitformat-bundle), so the header is handled here.

/** Git then neither holds a large file in memory, nor searches it for deltas. */
const streamingLargeFiles = ["-c", "core.bigFileThreshold=16m"];

/** `have` must be commits that the mirror knows. With `wholeTrees`, their files are left out even if they are no ancestors. */
export async function* bundleOf(
  { dir }: Mirror,
  refs: Record<string, string>,
  have: string[],
  wholeTrees = false,
): AsyncGenerator<Buffer> {
  const tips = Object.entries(refs);
  const header = [...have.map((commit) => `-${commit}`), ...tips.map(([ref, commit]) => `${commit} ${ref}`)];
  yield Buffer.from(`# v2 git bundle\n${header.join("\n")}\n\n`);
  const had = have.flatMap((commit) => (wholeTrees ? [`^${commit}`, `^${commit}^{tree}`] : [`^${commit}`]));
  const options = ["--quiet", "--revs", "--thin", "--delta-base-offset", "--stdout"];
  yield* gitStream(dir, [...streamingLargeFiles, "pack-objects", ...options], {
    input: lines([...tips.map(([, commit]) => commit), ...had]),
  });
}

export function sourceOf({ mirror, forge }: { mirror: Mirror; forge: Pick<Forge, "remote"> }): Source {
  const supplements = new Set<string | undefined>();
  return {
    async bundle(want, have) {
      const known = have.length > 0 ? [...(await mirror.resolve(have)).values()] : [];
      const input = lines([...want, ...known.map((commit) => `^${commit}`)]);
      if ((await git(mirror.dir, ["rev-list", "--max-count=1", "--stdin"], { input })) === "") return null;
      const refs = Object.fromEntries(want.map((commit) => [`refs/heads/${commit}-tip`, commit]));
      return bundleOf(
        mirror,
        refs,
        known,
        want.some((commit) => supplements.has(commit)),
      );
    },

    async supplements({ base, commit }) {
      const remote = await forge.remote();
      const baseSupplement = await supplementOf(mirror, remote, base, base);
      const supplement = await supplementOf(mirror, remote, base, commit);
      supplements.add(baseSupplement).add(supplement);
      return { baseSupplement, supplement };
    },
  };
}

/** A header names a commit or an object of Git LFS on each line. */
const MOST_HEADER_BYTES = 64 * 1024 * 1024;

/** Imports a bundle's objects, refusing malformed ones. Returns its refs, as pairs of name and id. */
async function unbundle({ dir }: Mirror, bundle: Bundle): Promise<[string, string][]> {
  const header: Buffer[] = [];
  async function* pack(): AsyncGenerator<Uint8Array> {
    let size = 0;
    let isInPack = false;
    for await (const chunk of chunksOf(bundle)) {
      if (isInPack) {
        yield chunk;
        continue;
      }
      // The empty line that ends the header may straddle two chunks.
      const before = header.at(-1)?.subarray(-1) ?? Buffer.alloc(0);
      const data = Buffer.concat([before, chunk]);
      const end = data.indexOf("\n\n");
      isInPack = end >= 0;
      if (chunk.length > 0) header.push(data.subarray(before.length, isInPack ? end + 2 : undefined));
      size += chunk.length;
      if (isInPack) yield data.subarray(end + 2);
      else if (size > MOST_HEADER_BYTES) break;
    }
    if (!isInPack) throw new Error("The bundle names no commit.");
  }
  await git(dir, [...streamingLargeFiles, "index-pack", "--stdin", "--fix-thin", "--strict"], {
    input: pack(),
  });
  const refs = Buffer.concat(header)
    .toString()
    .matchAll(/^([0-9a-f]{40}) (.*)$/gm);
  return [...refs].map(([, id = "", ref = ""]) => [ref, id]);
}

/** Imports a bundle's objects, and returns the commit of its first ref. */
export async function importBundle(mirror: Mirror, bundle: Bundle): Promise<string> {
  const [first] = await unbundle(mirror, bundle);
  if (!first) throw new Error("The bundle names no commit.");
  return first[1];
}

/** Imports a bundle that the factory made itself, with its refs. */
export async function importWithRefs(mirror: Mirror, bundle: Bundle): Promise<void> {
  await mirror.setRefs(new Map(await unbundle(mirror, bundle)));
}

/** Reads a box's commit: the notes in its message, and the changes from `commit` to `content`, which was made of it. */
export async function readWork(
  { dir }: Mirror,
  commit: string,
  work: string,
  content: string,
): Promise<{ notes: WorkNotes; outcomes: FileOutcome[] }> {
  const differences = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none"];
  const [[object = ""], listing, markers] = await Promise.all([
    readObjects(dir, [`${work}^{commit}`]).then((objects) => objects.map((it) => it.toString().trimEnd())),
    git(dir, [...differences, commit, content]),
    git(dir, [
      ...differences,
      "--name-only",
      "--diff-filter=MD",
      "--pickaxe-regex",
      "-S^<{7} ",
      commit,
      content,
    ]),
  ]);
  const resolved = new Set(markers.split("\0"));
  const outcomes = [...listing.matchAll(/:(\d+) (\d+) \w+ (\w+) (\w)\0([^\0]+)\0/g)].map(
    ([, fromMode, toMode, blob = "", status, path = ""]) => ({
      path,
      blob,
      added: status === "A",
      modeChanged: fromMode !== toMode,
      resolved: resolved.has(path),
    }),
  );
  return { notes: notesIn(object.slice(object.indexOf("\n\n") + 2)), outcomes };
}
