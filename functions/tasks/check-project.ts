import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Check } from "../../core/contracts/check.ts";
import type { Project } from "../../core/contracts/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Services } from "../services.ts";
import { projectChecks } from "./project-checks.ts";

export async function checkProject(services: Services, project: Project): Promise<Check[]> {
  if (isAbsolute(project.repo) && !existsSync(project.repo)) {
    throw new Refusal(
      "not_found",
      `There is no repository at ${project.repo}.`,
      "Give the folder of a git repository, or its URL. Under compose, the folder BEEVERFORGE_REPOS is at /repos.",
    );
  }
  return (await projectChecks(services, services.portsOf(project))).checks;
}
