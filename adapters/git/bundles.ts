import { notesIn, type WorkNotes } from "../../core/formats/work-notes.ts";
import type { FileOutcome } from "../../core/policy/gates/left-out.ts";
import type { Source } from "../../core/ports/box.ts";
import { lines } from "./history.ts";
import type { Mirror } from "./mirror.ts";
import { git, gitStream } from "./run.ts";

// `git bundle` wants refs, and checks less of what it takes in than `index-pack --strict`. A bundle is only
// a short header before a pack (see gitformat-bundle), so the header is handled here.

/** `have` must be commits that the mirror knows. */
export async function* bundleOf(
  { dir }: Mirror,
  refs: Record<string, string>,
  have: string[],
): AsyncGenerator<Buffer> {
  const tips = Object.entries(refs);
  const header = [...have.map((commit) => `-${commit}`), ...tips.map(([ref, commit]) => `${commit} ${ref}`)];
  yield Buffer.from(`# v2 git bundle\n${header.join("\n")}\n\n`);
  const input = lines([...tips.map(([, commit]) => commit), ...have.map((commit) => `^${commit}`)]);
  yield* gitStream(dir, ["pack-objects", "--quiet", "--revs", "--thin", "--delta-base-offset", "--stdout"], {
    input,
  });
}

export const sourceOf = (mirror: Mirror): Source => ({
  async bundle(want, have) {
    const known = have.length > 0 ? [...(await mirror.resolve(have)).values()] : [];
    const input = lines([...want, ...known.map((commit) => `^${commit}`)]);
    if ((await git(mirror.dir, ["rev-list", "--max-count=1", "--stdin"], { input })) === "") return null;
    return bundleOf(
      mirror,
      Object.fromEntries(want.map((commit) => [`refs/heads/${commit}-tip`, commit])),
      known,
    );
  },
});

/** Imports a bundle's objects, refusing malformed ones, and returns the commit of its first ref. */
export async function importBundle({ dir }: Mirror, bundle: Uint8Array): Promise<string> {
  const data = Buffer.from(bundle.buffer, bundle.byteOffset, bundle.byteLength);
  const headerEnd = data.indexOf("\n\n");
  const tip = /^([0-9a-f]{40}) /m.exec(data.subarray(0, Math.max(headerEnd, 0)).toString())?.[1];
  if (!tip) throw new Error("The bundle names no commit.");
  await git(dir, ["index-pack", "--stdin", "--fix-thin", "--strict"], {
    input: data.subarray(headerEnd + 2),
  });
  return tip;
}

/** Reads a box's commit: its changes since `commit`, and the notes in its message. */
export async function readWork(
  { dir }: Mirror,
  commit: string,
  work: string,
): Promise<{ notes: WorkNotes; outcomes: FileOutcome[] }> {
  const differences = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none"];
  const [object, listing, markers] = await Promise.all([
    git(dir, ["cat-file", "commit", work]),
    git(dir, [...differences, commit, work]),
    git(dir, [
      ...differences,
      "--name-only",
      "--diff-filter=MD",
      "--pickaxe-regex",
      "-S^<{7} ",
      commit,
      work,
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
