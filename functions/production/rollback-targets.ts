import { among } from "../../adapters/git/history.ts";
import type { Release } from "../../core/contracts/jobs/evidence.ts";
import { badReleaseCommits } from "../../db/releases/deployments.ts";
import type { ProjectServices } from "../services.ts";

/** The releases that `commit` builds on, one for each commit: those that have not failed first, and then by version. */
export async function rollbackTargets(
  { db, mirror, project }: ProjectServices,
  releases: Release[],
  commit: string,
): Promise<(Release & { failed: boolean })[]> {
  const bad = await badReleaseCommits(db, project.name);
  const earlier = await among(
    mirror,
    [commit],
    releases.map((release) => release.commit),
  );
  earlier.delete(commit);
  return releases
    .filter((release) => earlier.delete(release.commit))
    .map(({ tag, commit }) => ({ tag, commit, failed: bad.includes(commit) }))
    .sort((a, b) => Number(a.failed) - Number(b.failed));
}
