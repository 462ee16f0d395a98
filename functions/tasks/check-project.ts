import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { git } from "../../adapters/git/run.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import { short } from "../../core/contracts/card.ts";
import type { Check } from "../../core/contracts/check.ts";
import { isPinned } from "../../core/contracts/job.ts";
import type { Project } from "../../core/contracts/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { liveJobs } from "../../db/jobs.ts";
import { readProject } from "../../db/projects.ts";
import type { Services } from "../services.ts";
import { projectChecks } from "./project-checks.ts";

/** A folder that git cannot read is left to the fetch, which has the better words for it. */
const isShallow = async (repo: string): Promise<boolean> =>
  (await git(repo, ["rev-parse", "--is-shallow-repository"], { asUser: true }).catch(() => "")) === "true";

/** A job that went on in another repository would push the earlier one's code there. */
async function refuseStrandingJobs({ db }: Services, { project, mirror }: ProjectPorts): Promise<void> {
  const jobs = (await liveJobs(db, project.name)).filter(isPinned);
  if (jobs.length === 0 || (await readProject(db, project.name)).cacheKey === project.cacheKey) return;
  const known = await mirror.resolve(jobs.map(({ base }) => base));
  const stranded = jobs.find(({ base }) => !known.has(base));
  if (!stranded) return;
  throw new Refusal(
    "conflict",
    `Card ${stranded.card} builds on ${short(stranded.base)}, which ${project.repo} does not have.`,
    `Add another repository as a project of its own, or end the job first: beeverforge card stop ${project.name} ${stranded.card}`,
  );
}

export async function checkProject(services: Services, project: Project): Promise<Check[]> {
  if (isAbsolute(project.repo) && !existsSync(project.repo)) {
    throw new Refusal(
      "not_found",
      `There is no repository at ${project.repo}.`,
      "Give the folder of a git repository, or its URL. Under compose, the folder BEEVERFORGE_REPOS is at /repos.",
    );
  }
  if (isAbsolute(project.repo) && (await isShallow(project.repo))) {
    throw new Refusal(
      "invalid",
      `${project.repo} is a shallow clone, and merges need the whole history.`,
      "Run this there: git fetch --unshallow",
    );
  }
  const ports = services.portsOf(project, "impatient");
  const { checks } = await projectChecks(services, ports);
  await refuseStrandingJobs(services, ports);
  return checks;
}
