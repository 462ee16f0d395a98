import { existsSync } from "node:fs";
import { folderIn, isRelative, onHostOf, resolveAddress } from "../../../core/formats/linked-address.ts";
import type { Remote } from "../../../core/ports/forge.ts";
import type { Mirror } from "../mirror.ts";
import { findObjects } from "../objects.ts";
import { GitFailure, git } from "../run.ts";

/** The project's repository or one of its submodules, with the commit of it that the base branch has. */
export interface Repository {
  remote: Remote;
  /** Only this commit's .gitmodules and .lfsconfig say where anything is fetched from, since a job can change its own. */
  trusted: string;
}

/** Reads a file in git's configuration format. It is empty if the commit has none, or a broken one. */
export function settingsIn(mirror: Mirror, commit: string, file: string): Promise<Map<string, string>> {
  return mirror.remember([commit], `settings ${file}`, async () => {
    if (!(await findObjects(mirror.dir, [`${commit}:${file}`]))[0]) return new Map();
    const args = ["config", "-z", "--no-includes", "--blob", `${commit}:${file}`, "--list"];
    const listing = await git(mirror.dir, args).catch((error) => {
      if (error instanceof GitFailure) return "";
      throw error;
    });
    return new Map(
      [...listing.matchAll(/([^\0\n]+)\n([^\0]*)\0/g)].map(([, key = "", value = ""]) => [key, value]),
    );
  });
}

/** In a clone on this machine, git takes a relative address to be relative to that clone's own remote. */
async function besideUpstream(folder: string, address: string): Promise<string | null> {
  const upstream = await git(folder, ["config", "remote.origin.url"], { asUser: true }).catch(() => "");
  return upstream ? resolveAddress(upstream, address) : null;
}

/**
 * The remote for an address that the repository at `parent` names, or null if it must not be followed. It has the
 * project's token only if it is on the project's own host.
 */
export async function linkedRemote(project: Remote, parent: Remote, address: string): Promise<Remote | null> {
  let url = resolveAddress(parent.url, address);
  const folder = folderIn(parent.url);
  if (url && folder && isRelative(address) && !existsSync(url))
    url = (await besideUpstream(folder, address)) ?? url;
  if (!url) return null;
  const own = project.access && onHostOf(project.url, url);
  return {
    url: own || url,
    pushOptions: [],
    patienceMs: project.patienceMs,
    ...(own && { access: project.access }),
  };
}
