import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { git } from "../../adapters/git/run.ts";
import type { Check } from "../../core/contracts/check.ts";
import type { Project } from "../../core/contracts/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Services } from "../services.ts";
import { projectChecks } from "./project-checks.ts";

/** A folder that git cannot read is left to the fetch, which has the better words for it. */
const isShallow = async (repo: string): Promise<boolean> =>
  (await git(repo, ["rev-parse", "--is-shallow-repository"], { asUser: true }).catch(() => "")) === "true";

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
  return (await projectChecks(services, services.portsOf(project))).checks;
}
