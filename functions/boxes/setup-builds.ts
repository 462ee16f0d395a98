import { snapshotOf } from "../../adapters/git/trees.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { BoxSpec } from "../../core/contracts/boxes/box.ts";
import { setupBuildsSource } from "../../core/judging/setup-builds.ts";

/** Tells the box if its prepared base would hold a build of other code than its own. A process box has no such base. */
export async function withFreshBuild({ project, mirror }: ProjectPorts, spec: BoxSpec): Promise<BoxSpec> {
  if (project.box === "process" || spec.setup.length === 0) return spec;
  const builds = await setupBuildsSource(await snapshotOf(mirror, spec.commit), spec.setup);
  return builds ? { ...spec, setupBuildsSource: true } : spec;
}
