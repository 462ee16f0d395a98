import { posix } from "node:path";
import {
  supplementParts as parts,
  type SubmoduleLine,
  submoduleFields,
} from "../../../core/contracts/boxes/supplement.ts";
import { objectPath } from "../../../core/formats/lfs-pointer.ts";
import type { Remote } from "../../../core/ports/forge.ts";
import { lines } from "../history.ts";
import type { Mirror } from "../mirror.ts";
import { findObjects } from "../objects.ts";
import { git, gitBytes } from "../run.ts";
import { type Checkout, Gathering } from "./gather.ts";
import { heldObjects } from "./lfs-objects.ts";
import { refsPrefix } from "./submodules.ts";
import { syntheticCommit } from "./synthetic.ts";

interface Ref {
  /** As a clone's remote has it, such as `refs/tags/v1`. */
  name: string;
  id: string;
  /** Null for a tag of a file or a tree. */
  commit: string | null;
}

function refsOf(mirror: Mirror, { submodule, remote }: Checkout): Promise<Ref[]> {
  const prefix = submodule ? refsPrefix(remote) : "refs/";
  return mirror.untilFetched([], `refs ${prefix}`, async () => {
    if (!submodule && (await mirror.tags()).length === 0) return [];
    const kinds = submodule ? ["heads", "tags"] : ["tags"];
    const listing = await git(mirror.dir, [
      "for-each-ref",
      "--format=%(objectname) %(refname)",
      ...kinds.map((kind) => prefix + kind),
    ]);
    const refs = [...listing.matchAll(/^(\w+) (.+)$/gm)].map(([, id = "", name = ""]) => ({
      id,
      name: `refs/${name.slice(prefix.length)}`,
    }));
    const peeled = await findObjects(
      mirror.dir,
      refs.map(({ id }) => `${id}^{}`),
    );
    return refs.map((ref, at) => ({ ...ref, commit: peeled[at]?.type === "commit" ? peeled[at].id : null }));
  });
}

function lineOf({ commit, path, gitDir, submodule }: Checkout, number: number, refs: Ref[]): string[] {
  if (!submodule) return [];
  const branches = refs.flatMap(({ name }) => /^refs\/heads\/(.+)/.exec(name)?.[1] ?? []);
  const line: SubmoduleLine = {
    ...submodule,
    number: String(number),
    commit,
    path,
    gitDir,
    toGitDir: posix.relative(`/${path}`, `/${gitDir}`),
    toPath: posix.relative(`/${gitDir}`, `/${path}`),
    branch: ["main", "master"].find((name) => branches.includes(name)) ?? branches[0] ?? "main",
  };
  return [submoduleFields.map((field) => line[field]).join("\t")];
}

async function build(
  mirror: Mirror,
  { checkouts, notes }: Gathering,
  ofBase: Gathering,
): Promise<string | undefined> {
  const texts = new Map<string, string | Uint8Array>();
  const blobs = new Map<string, string>();
  const [allRefs, submodules]: [Ref[][], string[]] = [[], []];
  // The base's files come too, so that a command can compare with them or put them back.
  const filesOf = ({ lfs, gitDir }: Checkout) => [
    ...lfs,
    ...(ofBase.checkouts.find((it) => it.gitDir === gitDir)?.lfs ?? []),
  ];
  const held = checkouts.some((it) => filesOf(it).length > 0) ? await heldObjects(mirror) : null;
  for (const [number, checkout] of checkouts.entries()) {
    const refs = await refsOf(mirror, checkout);
    allRefs.push(refs);
    if (refs.length > 0)
      texts.set(`${parts.refs}/${number}`, lines(refs.map(({ id, name }) => `${id} ${name}`)));
    submodules.push(...lineOf(checkout, number, refs));
    for (const { oid } of filesOf(checkout))
      blobs.set(`${parts.lfs}/${number}/${objectPath(oid)}`, held?.get(oid)?.blob ?? "");
  }
  if (texts.size + blobs.size + submodules.length + notes.length === 0) return undefined;
  texts.set(parts.notes, notes.length > 0 ? lines(notes) : "");
  if (submodules.length > 0) texts.set(parts.submodules, lines(submodules));
  const tags = allRefs.flat().filter(({ id, commit }) => id !== commit);
  if (tags.length > 0) {
    const input = lines(tags.flatMap(({ id, commit }) => (commit ? [id, `^${commit}`] : [id])));
    // Without deltas and reused data, the same tags always make the same pack.
    const args = ["pack-objects", "--quiet", "--revs", "--window=0", "--no-reuse-object", "--stdout"];
    texts.set(parts.tags, await gitBytes(mirror.dir, args, { input }));
  }
  const parents = [...allRefs.flat(), ...checkouts.slice(1)].flatMap(({ commit }) => commit ?? []);
  return syntheticCommit(mirror, { texts, blobs, parents });
}

/** Makes the supplement (`core/contracts/boxes/supplement.ts`) of a job's commit or of its base, if it needs one. */
export function supplementOf(
  mirror: Mirror,
  remote: Remote,
  base: string,
  commit: string,
): Promise<string | undefined> {
  const gather = (at: string): Promise<Gathering> =>
    mirror.untilFetched([base, at], "gathered", () => Gathering.of(mirror, remote, base, at));
  return mirror.untilFetched([base, commit], "supplement", async () => {
    const ofBase = await gather(base);
    return build(mirror, await gather(commit), ofBase);
  });
}

/** Fetches all that a clone of the base has, and refuses if any of it is not to be had. Returns how much that is. */
export async function fetchClone(
  mirror: Mirror,
  remote: Remote,
  base: string,
): Promise<{ submodules: number; lfsFiles: number }> {
  const { checkouts } = await Gathering.of(mirror, remote, base, base, true);
  return { submodules: checkouts.length - 1, lfsFiles: checkouts.flatMap(({ lfs }) => lfs).length };
}
