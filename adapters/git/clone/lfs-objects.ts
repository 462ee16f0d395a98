import { createHash } from "node:crypto";
import {
  conflictingPointers,
  type LfsPointer,
  POINTER_BYTES,
  pointerIn,
  pointerText,
} from "../../../core/formats/lfs-pointer.ts";
import type { Edits } from "../../../core/judging/compare.ts";
import type { Entry } from "../../../core/judging/snapshot.ts";
import { lines } from "../history.ts";
import { withIndex } from "../index-file.ts";
import type { Mirror } from "../mirror.ts";
import { git, gitBytes, gitStream } from "../run.ts";
import { attributeFilesWith } from "../tree-answers.ts";

// The mirror keeps each Git LFS object as a blob, so that it can be bundled, sent and scanned like any file. Its ref is
// `refs/lfs/made/OID` if a job made it, in which case the server may lack it, or else `refs/lfs/fetched/OID`.

export interface LfsObject extends LfsPointer {
  blob: string;
}

export interface LfsFile extends LfsPointer {
  path: string;
}

export const lfsRef = (origin: "made" | "fetched", oid: string): string => `refs/lfs/${origin}/${oid}`;

export async function heldObjects(
  { dir }: Mirror,
  origin: "made/" | "" = "",
): Promise<Map<string, LfsObject>> {
  const format = "--format=%(refname:lstrip=3) %(objectname) %(objectsize)";
  const listing = await git(dir, ["for-each-ref", format, `refs/lfs/${origin}`]);
  return new Map(
    [...listing.matchAll(/(\w+) (\w+) (\d+)/g)].map(([, oid = "", blob = "", size]) => [
      oid,
      { oid, blob, size: Number(size) },
    ]),
  );
}

export async function pointerTo({ dir }: Mirror, blob: string): Promise<LfsPointer> {
  const hash = createHash("sha256");
  let size = 0;
  for await (const chunk of gitStream(dir, ["cat-file", "blob", blob])) {
    hash.update(chunk);
    size += chunk.length;
  }
  return { oid: hash.digest("hex"), size };
}

/** Keeps each file's content as an object that a job has made. Returns the edits that put pointers in their place. */
export async function storeInLfs(mirror: Mirror, files: Entry[]): Promise<Edits> {
  const edits: Edits = new Map();
  const made = new Map<string, string>();
  for (const file of files) {
    const pointer = await pointerTo(mirror, file.id);
    made.set(lfsRef("made", pointer.oid), file.id);
    const id = await git(mirror.dir, ["hash-object", "-w", "--stdin"], { input: pointerText(pointer) });
    edits.set(file.path, { ...file, id });
  }
  await mirror.setRefs(made);
  return edits;
}

export const usesLfs = async ({ dir }: Mirror, commit: string): Promise<boolean> =>
  (await attributeFilesWith(dir, commit, ["filter=lfs"])).length > 0;

export interface FileUnderLfs extends Entry {
  /** Null for a file that is stored as it is. */
  pointer: LfsPointer | null;
  /** Both sides' pointers, if a merge has left them in conflict. */
  sides: LfsPointer[];
}

/** Lists the files that the commit's attributes put in Git LFS. */
export async function filesUnderLfs(mirror: Mirror, commit: string): Promise<FileUnderLfs[]> {
  if (!(await usesLfs(mirror, commit))) return [];
  const { dir } = mirror;
  const listing = await git(dir, ["ls-tree", "-r", "-l", "-z", commit]);
  const all = [...listing.matchAll(/(100\d+) blob (\w+) +(\d+)\t([^\0]+)\0/g)].map(
    ([, mode = "", id = "", bytes, path = ""]) => ({ path, mode, id, bytes: Number(bytes) }),
  );
  const input = all.map(({ path }) => `${path}\0`).join("");
  const attributes = await withIndex(dir, commit, (env) =>
    git(dir, ["check-attr", "--cached", "-z", "--stdin", "filter"], { env, input }),
  );
  const fields = attributes.split("\0");
  const files = all.filter((_, at) => fields[at * 3 + 2] === "lfs");
  const small = files.filter(({ bytes }) => bytes < POINTER_BYTES);
  const contents = await gitBytes(dir, ["cat-file", "--batch=-"], {
    input: lines(small.map(({ id }) => id)),
  });
  const texts = new Map<string, string>();
  let at = 0;
  for (const { id, bytes } of small) {
    texts.set(id, contents.toString("latin1", at + 2, at + 2 + bytes));
    at += bytes + 3;
  }
  return files.map((file) => {
    const text = texts.get(file.id) ?? "";
    return { ...file, pointer: pointerIn(text), sides: conflictingPointers(text) };
  });
}

/** Lists the commit's pointers that a clone replaces by their content. `settings` are those of `.lfsconfig`. */
export async function wantedFiles(
  mirror: Mirror,
  commit: string,
  settings: Map<string, string>,
): Promise<LfsFile[]> {
  async function matching(setting: string): Promise<Set<string> | null> {
    const patterns = settings.get(setting)?.split(",").filter(Boolean);
    if (!patterns?.length) return null;
    const args = [
      "--work-tree=.",
      "ls-files",
      "-z",
      "-c",
      "-i",
      ...patterns.map((it) => `--exclude=${it.trim()}`),
    ];
    const env = { GIT_DIR: mirror.dir };
    const listing = await withIndex(mirror.dir, commit, (index) =>
      git(mirror.dir, args, { env: { ...env, ...index } }),
    );
    return new Set(listing.split("\0"));
  }
  const [included, excluded] = [await matching("lfs.fetchinclude"), await matching("lfs.fetchexclude")];
  return (await filesUnderLfs(mirror, commit)).flatMap(({ path, pointer, sides }) =>
    (included?.has(path) ?? true) && !excluded?.has(path)
      ? (pointer ? [pointer] : sides).filter(({ size }) => size > 0).map((it) => ({ path, ...it }))
      : [],
  );
}

/** The id that git gives a pointer. */
function pointerId(pointer: LfsPointer): string {
  const text = pointerText(pointer);
  return createHash("sha1").update(`blob ${text.length}\0${text}`).digest("hex");
}

/** Lists the objects that jobs made and that a commit after `base`, up to `head`, points to. */
export async function madeBetween(
  mirror: Mirror,
  base: string,
  head: string,
): Promise<(LfsObject & LfsFile)[]> {
  const made = new Map([...(await heldObjects(mirror, "made/")).values()].map((it) => [pointerId(it), it]));
  if (made.size === 0) return [];
  const listing = await git(mirror.dir, ["rev-list", "--objects", head, `^${base}`]);
  return [...listing.matchAll(/^(\w{40}) (.+)$/gm)].flatMap(([, id = "", path = ""]) => {
    const object = made.get(id);
    return object ? [{ ...object, path }] : [];
  });
}
