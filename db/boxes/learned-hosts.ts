import { isLocalHost } from "../../core/policy/boxes/hosts.ts";
import type { Db } from "../connect.ts";
import { amendProject } from "../projects/projects.ts";

/** Adds to what `setup` and the gates were seen to reach on the untouched base. Only an open project learns. */
export async function recordLearnedHosts(db: Db, project: string, hosts: string[]): Promise<void> {
  const usable = hosts.filter((host) => !isLocalHost(host));
  await amendProject(db, project, ({ network, learnedHosts }) =>
    network === "open" ? { learnedHosts: [...new Set([...(learnedHosts ?? []), ...usable])].sort() } : null,
  );
}
