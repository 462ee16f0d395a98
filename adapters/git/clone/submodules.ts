import { hash } from "node:crypto";
import { isPlainPath } from "../../../core/contracts/boxes/box.ts";
import type { Remote } from "../../../core/ports/forge.ts";
import type { Mirror } from "../mirror.ts";
import { GitFailure, git } from "../run.ts";
import { settingsIn } from "./links.ts";

// A submodule's objects are in the project's mirror, and its refs are under `refs/submodules/KEY/` there.

export interface Submodule {
  name: string;
  path: string;
  /** As .gitmodules has it. */
  address: string;
  commit: string;
  /** `update = none`, which a clone leaves empty. */
  skipped: boolean;
}

/** Lists the submodules that are both in the commit's tree and in its .gitmodules. */
export function submodulesOf(mirror: Mirror, commit: string): Promise<Submodule[]> {
  return mirror.remember([commit], "submodules", async () => {
    const settings = await settingsIn(mirror, commit, ".gitmodules");
    if (settings.size === 0) return [];
    const links = new Map(
      (await mirror.tree(commit)).flatMap((it) => (it.type === "commit" ? [[it.path, it.id]] : [])),
    );
    return [...settings].flatMap(([key, written]) => {
      const name = /^submodule\.(.+)\.path$/.exec(key)?.[1];
      const path = written.replace(/\/+$/, "");
      const pinned = links.get(path);
      if (!name || !pinned || !isPlainPath(name) || !isPlainPath(path)) return [];
      links.delete(path);
      const setting = (field: string): string => settings.get(`submodule.${name}.${field}`) ?? "";
      return [{ name, path, address: setting("url"), commit: pinned, skipped: setting("update") === "none" }];
    });
  });
}

/** Finds the base branch's submodule that one of a job's stands for. Only that one's address is ever used. */
export const counterpartOf = (
  { address, name, path }: Submodule,
  onBase: Submodule[],
): Submodule | undefined =>
  onBase.find((it) => it.address === address && it.path === path) ??
  onBase.find((it) => it.address === address) ??
  onBase.find((it) => it.name === name || it.path === path);

export const refsPrefix = ({ url }: Remote): string => `refs/submodules/${hash("sha256", url).slice(0, 16)}/`;

/** Returns git's complaint, or null. */
async function tryFetch(mirror: Mirror, remote: Remote, refspecs: string[]): Promise<string | null> {
  // Another host is told nothing of the project's own commits.
  const options = ["--no-tags", `--negotiation-tip=${refsPrefix(remote)}*`];
  try {
    await mirror.fetchRefs(remote, refspecs, options);
    return null;
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    // A token follows no redirect, and may be good for one repository only. A public repository needs none.
    const isPublic =
      remote.access && (await tryFetch(mirror, { ...remote, access: undefined }, refspecs)) === null;
    return isPublic ? null : error.words.replace(/^warning: Ignoring --negotiation-tip.*\n/, "");
  }
}

/** Fetches a submodule's branches and tags. Returns git's complaint, or null. */
export const fetchSubmodule = (mirror: Mirror, remote: Remote): Promise<string | null> =>
  tryFetch(
    mirror,
    remote,
    ["heads", "tags"].map((kind) => `+refs/${kind}/*:${refsPrefix(remote)}${kind}/*`),
  );

/** Whether the commit has come from this remote. */
export async function hasFetched(mirror: Mirror, remote: Remote, commit: string): Promise<boolean> {
  if (!(await mirror.resolve([commit])).has(commit)) return false;
  return (await git(mirror.dir, ["rev-list", "-1", commit, "--not", `--glob=${refsPrefix(remote)}*`])) === "";
}

/** Asks for a commit that is on no branch or tag, as git does. Returns whether it came. */
export async function fetchCommit(mirror: Mirror, remote: Remote, commit: string): Promise<boolean> {
  return (await tryFetch(mirror, remote, [`${commit}:${refsPrefix(remote)}pinned/${commit}`])) === null;
}
