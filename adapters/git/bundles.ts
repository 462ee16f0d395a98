import { notesIn, type WorkNotes } from "../../core/formats/work-notes.ts";
import type { FileOutcome } from "../../core/policy/gates/left-out.ts";
import type { Source } from "../../core/ports/box.ts";
import type { Forge } from "../../core/ports/forge.ts";
import { supplementOf } from "./clone/supplement.ts";
import { lines } from "./history.ts";
import type { Mirror } from "./mirror.ts";
import { git, gitStream } from "./run.ts";

// `git bundle` wants refs, and checks less of what it takes in than `index-pack --strict`. A bundle is only
// a short header before a pack (see gitformat-bundle), so the header is handled here.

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
  // Large files are streamed, and not searched for deltas.
  yield* gitStream(dir, ["-c", "core.bigFileThreshold=16m", "pack-objects", ...options], {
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

/** Imports a bundle that the factory made itself, with its refs. */
export async function importWithRefs(mirror: Mirror, bundle: Buffer): Promise<void> {
  await importBundle(mirror, bundle);
  const refs = bundle.toString("latin1", 0, bundle.indexOf("\n\n")).matchAll(/^(\w{40}) (.+)$/gm);
  await mirror.setRefs(new Map([...refs].map(([, id = "", ref = ""]) => [ref, id])));
}

/** Reads a box's commit: the notes in its message, and the changes from `commit` to `content`, which was made of it. */
export async function readWork(
  { dir }: Mirror,
  commit: string,
  work: string,
  content: string,
): Promise<{ notes: WorkNotes; outcomes: FileOutcome[] }> {
  const differences = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none"];
  const [object, listing, markers] = await Promise.all([
    git(dir, ["cat-file", "commit", work]),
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
