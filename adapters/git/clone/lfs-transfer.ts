import { randomUUID } from "node:crypto";
import { createWriteStream, existsSync } from "node:fs";
import { chown, mkdir, mkdtemp, rename, rm, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { Refusal } from "../../../core/contracts/refusal.ts";
import { maskAddress } from "../../../core/formats/address-secrets.ts";
import { type LfsPointer, objectPath, pointerText } from "../../../core/formats/lfs-pointer.ts";
import { folderIn } from "../../../core/formats/linked-address.ts";
import type { Remote } from "../../../core/ports/forge.ts";
import { lines } from "../history.ts";
import type { Mirror } from "../mirror.ts";
import { gitAt } from "../remote.ts";
import { GitFailure, git, gitStream } from "../run.ts";
import { heldObjects, type LfsObject, lfsRef, pointerTo } from "./lfs-objects.ts";
import { linkedRemote, type Repository, settingsIn } from "./links.ts";
import { syntheticCommit } from "./synthetic.ts";

// A repository on this machine is read and written directly. For a server, git-lfs does the talking.

interface Server {
  remote: Remote;
  /** Null leaves it to git-lfs, which asks over SSH or derives it from the repository's address. */
  endpoint: string | null;
}

const outage =
  /dial tcp|timeout|timed out|connection (?:refused|reset)|\bEOF\b|Server error|HTTP 5\d\d|rate limit/i;

async function serverOf(
  mirror: Mirror,
  project: Remote,
  { remote, trusted }: Repository,
  isUpload = false,
): Promise<Server | null> {
  const settings = await settingsIn(mirror, trusted, ".lfsconfig");
  const keys = [...(isUpload ? ["lfs.pushurl"] : []), "lfs.url", "remote.origin.lfsurl"];
  const address = keys.map((key) => settings.get(key)).find(Boolean);
  const named = address && !folderIn(address) && (await linkedRemote(project, remote, address));
  if (named && !folderIn(named.url)) {
    const isWeb = /^https?:/.test(address);
    return isWeb ? { remote: named, endpoint: named.url.replace(/\/+$/, "") } : derived(named);
  }
  return folderIn(remote.url) ? null : derived(remote);
}

const derived = (remote: Remote): Server => ({
  remote,
  endpoint: remote.access ? `${remote.url.replace(/(?:\.git)?\/*$/, ".git")}/info/lfs` : null,
});

/** Runs git-lfs with `storage` as its folder. Returns its complaint, or null if it succeeded. */
async function transfer(
  { dir }: Mirror,
  { remote, endpoint }: Server,
  storage: string,
  args: string[],
): Promise<string | null> {
  const settings = [
    `remote.origin.url=${remote.url}`,
    ...(endpoint ? [`lfs.url=${endpoint}`, `lfs.pushurl=${endpoint}`] : []),
    `lfs.storage=${storage}`,
    "lfs.locksverify=false",
    "lfs.fetchrecentalways=false",
    "lfs.transfer.maxretries=2",
  ].flatMap((setting) => ["-c", setting]);
  // The token is for the batch request alone. Its reply says where each object is, and what to send there.
  const batch = { ...remote, url: `${endpoint}/objects/batch`, patienceMs: undefined };
  try {
    await gitAt(batch, dir, [...settings, "lfs", ...args]);
    return null;
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    const at = maskAddress(endpoint ?? remote.url);
    if (/'lfs' is not a git command/.test(error.words))
      throw new Refusal(
        "forbidden",
        `${at} has files in Git LFS, and the worker has no git-lfs.`,
        "Install git-lfs where the worker runs.",
      );
    if (!outage.test(error.words)) return error.words;
    throw new Refusal(
      "unavailable",
      `Git LFS could not reach ${at}. It says:\n${error.words}`,
      "Check the address and the network.",
    );
  }
}

async function withStorage<T>({ dir }: Mirror, use: (storage: string) => Promise<T>): Promise<T> {
  const storage = await mkdtemp(join(dir, "lfs-"));
  try {
    return await use(storage);
  } finally {
    await rm(storage, { recursive: true, force: true });
  }
}

async function storageAt(folder: string): Promise<string> {
  // As for a fetch, the address may leave out the folder's ending.
  const at = existsSync(folder) ? folder : `${folder}.git`;
  const gitDir = await git(at, ["rev-parse", "--path-format=absolute", "--git-common-dir"], { asUser: true });
  return resolve(gitDir, await git(at, ["config", "--default=lfs", "lfs.storage"], { asUser: true }));
}

/** Large objects go straight into packs, uncompressed, so that each later copy costs no more than reading them. */
const asTheyAre = ["-c", "core.bigFileThreshold=16m", "-c", "core.compression=0"];

const fileIn = (storage: string, oid: string): string => join(storage, "objects", objectPath(oid));

/** Takes those of the objects that a folder has into the mirror, and returns the others. */
async function takeFrom<T extends LfsPointer>(
  mirror: Mirror,
  storage: string,
  wanted: T[],
  isChecked: boolean,
): Promise<T[]> {
  const present = [...new Set(wanted.map(({ oid }) => oid))].filter((oid) =>
    existsSync(fileIn(storage, oid)),
  );
  if (present.length === 0) return wanted;
  const input = lines(present.map((oid) => fileIn(storage, oid)));
  const blobs = (
    await git(mirror.dir, [...asTheyAre, "hash-object", "-w", "--no-filters", "--stdin-paths"], { input })
  ).split("\n");
  const refs = new Map<string, string>();
  for (const [at, oid] of present.entries()) {
    const blob = blobs[at] ?? "";
    if (isChecked || (await pointerTo(mirror, blob)).oid === oid) refs.set(lfsRef("fetched", oid), blob);
  }
  await mirror.setRefs(refs);
  return wanted.filter(({ oid }) => !refs.has(lfsRef("fetched", oid)));
}

/** Fetches the objects that the mirror lacks. Returns those that are not to be had, with what the server said. */
export async function fetchObjects<T extends LfsPointer>(
  mirror: Mirror,
  project: Remote,
  repository: Repository,
  wanted: T[],
): Promise<{ missing: T[]; said: string | null }> {
  const held = await heldObjects(mirror);
  let missing = wanted.filter(({ oid }) => !held.has(oid));
  const folder = folderIn(repository.remote.url);
  if (missing.length > 0 && folder) missing = await takeFrom(mirror, await storageAt(folder), missing, false);
  const server = missing.length > 0 && (await serverOf(mirror, project, repository));
  if (!server) return { missing, said: null };
  const texts = new Map(missing.map((pointer) => [pointer.oid, pointerText(pointer)]));
  const commit = await syntheticCommit(mirror, { texts: texts.set(".gitattributes", "* filter=lfs\n") });
  return withStorage(mirror, async (storage) => {
    const said = await transfer(mirror, server, storage, [
      "fetch",
      "--include=",
      "--exclude=",
      "origin",
      commit,
    ]);
    return { missing: await takeFrom(mirror, storage, missing, true), said };
  });
}

/** What root writes into somebody's repository is given to its owner. */
async function writeInto({ dir }: Mirror, storage: string, objects: LfsObject[]): Promise<void> {
  const { uid, gid } = await stat(existsSync(storage) ? storage : dirname(storage));
  for (const { oid, blob } of objects) {
    const file = fileIn(storage, oid);
    if (existsSync(file)) continue;
    await mkdir(dirname(file), { recursive: true });
    const partial = join(storage, randomUUID());
    await pipeline(gitStream(dir, ["cat-file", "blob", blob]), createWriteStream(partial));
    await rename(partial, file);
    if (process.getuid?.() !== 0) continue;
    for (let path = file; path.startsWith(storage); path = dirname(path)) await chown(path, uid, gid);
  }
}

export async function uploadObjects(
  mirror: Mirror,
  repository: Repository,
  objects: LfsObject[],
): Promise<void> {
  if (objects.length === 0) return;
  const folder = folderIn(repository.remote.url);
  if (folder) await writeInto(mirror, await storageAt(folder), objects);
  const server = await serverOf(mirror, repository.remote, repository, true);
  if (!server) return;
  const said = await withStorage(mirror, async (storage) => {
    await writeInto(mirror, storage, objects);
    return transfer(mirror, server, storage, [
      "push",
      "--object-id",
      "origin",
      ...objects.map(({ oid }) => oid),
    ]);
  });
  if (said === null) return;
  throw new Refusal(
    "conflict",
    `${maskAddress(server.endpoint ?? server.remote.url)} did not take the change's Git LFS files, so nothing was pushed. It says:\n${said}`,
    "Check that Git LFS is turned on there and has room, and that the factory may write to it.",
  );
}
