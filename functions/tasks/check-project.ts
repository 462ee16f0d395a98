import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { git } from "../../adapters/git/run.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import { short } from "../../core/contracts/card.ts";
import { isPinned } from "../../core/contracts/jobs/job.ts";
import type { Check } from "../../core/contracts/projects/check.ts";
import type { Project } from "../../core/contracts/projects/project.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import { liveJobs } from "../../db/jobs/lists.ts";
import { readProject } from "../../db/projects/projects.ts";
import type { WorkerServices } from "../services.ts";
import { projectChecks } from "./project-checks.ts";

/** A folder that git cannot read is left to the fetch, which has the better words for it. */
async function refuseUnfitFolder(repo: string): Promise<void> {
  const unfit = (problem: string, remedy: string): Refusal =>
    new Refusal("invalid", `${repo} ${problem}.`, remedy).at("repo");
  const facts = await git(repo, ["rev-parse", "--is-shallow-repository", "--show-cdup"], {
    asUser: true,
  }).catch((error) => {
    if (!/not a git repository \(or any/.test(explain(error))) return "";
    throw unfit(
      "is not a git repository",
      "Give the folder of one, or run git init there and make a first commit.",
    );
  });
  const [shallow, toTop] = facts.split("\n");
  if (toTop?.startsWith("../"))
    throw unfit(
      "is a folder inside a repository",
      `Give the repository itself: ${resolve(realpathSync(repo), toTop)}`,
    );
  if (shallow === "true")
    throw unfit(
      "is a shallow clone, and merges need the whole history",
      "Run this there: git fetch --unshallow",
    );
}

/** A job that went on in another repository would push the earlier one's code there. */
async function refuseStrandingJobs({ db }: WorkerServices, { project, mirror }: ProjectPorts): Promise<void> {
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

export async function checkProject(services: WorkerServices, project: Project): Promise<Check[]> {
  if (isAbsolute(project.repo) && !existsSync(project.repo)) {
    throw new Refusal(
      "not_found",
      `There is no repository at ${project.repo}.`,
      "Give the folder of a git repository, or its URL. Under compose, the folder BEEVERFORGE_REPOS is at /repos.",
    );
  }
  if (isAbsolute(project.repo)) await refuseUnfitFolder(project.repo);
  const ports = services.portsOf(project, "impatient");
  const { checks } = await projectChecks(services, ports);
  await refuseStrandingJobs(services, ports);
  return checks;
}
