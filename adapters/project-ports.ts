import { join } from "node:path";
import type { Project } from "../core/contracts/project.ts";
import { type BoxKindName, boxKindSchema } from "../core/contracts/sandbox-wire.ts";
import type { Box } from "../core/ports/box.ts";
import type { Ci } from "../core/ports/ci.ts";
import type { Forge } from "../core/ports/forge.ts";
import type { Harness, Role } from "../core/ports/harness.ts";
import type { Tracker } from "../core/ports/tracker.ts";
import type { Db } from "../db/connect.ts";

import { runnerBox } from "./box/runner.ts";
import { Mirror } from "./git/mirror.ts";
import type { ProjectContext, Registry } from "./registry.ts";
import { type Agent, roleAgents } from "./role-agents.ts";

export interface ProjectPorts {
  project: Project;
  mirror: Mirror;
  tracker: Tracker;
  forge: Forge;
  ci: Ci;
  agents: Record<Role, Agent>;
  /** That of the `implement` role. */
  harness: Harness;
  box: Box;
}

/** Gives a project's providers. That touches nothing outside, but refuses an unknown kind or bad settings. */
export type PortsOf = (project: Project) => ProjectPorts;

export function projectPorts(
  options: {
    db: Db;
    registry: Registry;
    mirrorsDir: string;
    sandbox: { url: string; token: string };
    /** Takes the place of `sandbox` for the built-in kinds of box. */
    pool?: { box(kind: BoxKindName): Box };
  } & Pick<ProjectContext, "vault" | "pollMs">,
): PortsOf {
  const { db, registry, mirrorsDir, sandbox, pool, vault, pollMs } = options;
  const mirrors = new Map<string, Mirror>();

  return (project) => {
    const mirror = mirrors.get(project.name) ?? new Mirror(join(mirrorsDir, `${project.name}.git`));
    mirrors.set(project.name, mirror);
    const agents = roleAgents(registry, project);
    const boxAt = registry.pick("box", project.box);
    const pooled = boxKindSchema.safeParse(project.box).data;
    const context = { db, project, mirror, vault, pollMs };
    return {
      project,
      mirror,
      tracker: registry.pick("tracker", project.tracker)(context),
      forge: registry.pick("forge", project.forge)(context),
      ci: registry.pick("ci", project.forge)(context),
      agents,
      harness: agents.implement.harness,
      box: project.runner
        ? runnerBox(registry.pick("box_runner", project.runner)({ db }), boxAt)
        : ((pooled && pool?.box(pooled)) ?? boxAt(sandbox)),
    };
  };
}
