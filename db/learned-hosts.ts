import { eq } from "drizzle-orm";
import type { Project } from "../core/contracts/project.ts";
import { isLocalHost } from "../core/policy/hosts.ts";
import type { Db } from "./connect.ts";
import { readProject, updateProject } from "./projects.ts";
import { projects } from "./schema.ts";

/** Changes some of a project's settings under its row's lock. `change` gives null to leave them. */
export function amendProject(
  db: Db,
  name: string,
  change: (project: Project) => Partial<Project> | null,
): Promise<Project> {
  return db.transaction(async (tx) => {
    await tx.select().from(projects).where(eq(projects.name, name)).for("no key update");
    const before = await readProject(tx, name);
    const changes = change(before);
    if (changes) await updateProject(tx, { ...before, ...changes });
    return { ...before, ...changes };
  });
}

/** Adds to what `setup` and the gates were seen to reach on the untouched base. Only an open project learns. */
export async function recordLearnedHosts(db: Db, project: string, hosts: string[]): Promise<void> {
  const usable = hosts.filter((host) => !isLocalHost(host));
  await amendProject(db, project, ({ network, learnedHosts }) =>
    network === "open" ? { learnedHosts: [...new Set([...(learnedHosts ?? []), ...usable])].sort() } : null,
  );
}
