import type { Ci } from "../../core/ports/ci.ts";
import { reportedDeployments } from "../../db/releases/deployments.ts";
import type { ProjectContext } from "../registry.ts";

/** Plain git has no checks. A workflow that runs elsewhere reports under its name, with `deploy.reported`. */
export const localCi = ({ db, project }: ProjectContext): Ci => ({
  checks: async () => ({ state: "passed", message: "the repository has no CI" }),
  runs: (workflow) => reportedDeployments(db, project.name, workflow),
});
