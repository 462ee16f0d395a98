import { type BoxKindName, boxKindSchema } from "../core/contracts/boxes/sandbox-wire.ts";
import type { Project } from "../core/contracts/projects/project.ts";
import { withMaskedAddresses } from "../core/formats/address-secrets.ts";
import { cacheKeyOf } from "../core/policy/boxes/cache-key.ts";
import type { Box } from "../core/ports/box.ts";
import type { Ci } from "../core/ports/ci.ts";
import type { Forge } from "../core/ports/forge.ts";
import type { Role } from "../core/ports/harness.ts";
import type { Tracker } from "../core/ports/tracker.ts";
import type { Db } from "../db/connect.ts";
import type { Vault } from "../db/projects/credentials.ts";
import { runnerBox } from "./box/runner.ts";
import { type Committer, committerOf } from "./git/committer.ts";
import type { Mirror } from "./git/mirror.ts";
import type { Mirrors } from "./git/mirrors.ts";
import { placesOf } from "./places.ts";
import { ciOf, forgeOf, trackerOf } from "./providers.ts";
import type { Places, ProjectContext, Registry } from "./registry.ts";
import { type Agent, roleAgents } from "./role-agents.ts";

export interface ProjectPorts {
  /** Its addresses are masked, so that they can go into any message. Only the providers have them whole. */
  project: Project;
  places: Places;
  mirror: Mirror;
  tracker: Tracker;
  /** The same tracker, writing its cards in this transaction. */
  trackerIn(tx: Db): Tracker;
  forge: Forge;
  ci: Ci;
  agents: Record<Role, Agent>;
  committer(): Promise<Committer>;

  box: Box;
}

/** How long a server may stay silent while a person waits for the answer. */
const PATIENCE_MS = 15_000;

/**
 * Gives a project's providers. That touches nothing outside, but refuses an unknown kind or bad settings.
 * `impatient` is for work that a person waits for.
 */
export type PortsOf = (project: Project, pace?: "impatient") => ProjectPorts;

/** Whether people work on the project's issues, and on its pull requests, outside the factory. Both are polled. */
export function polledParts(portsOf: PortsOf, project: Project): { issues: boolean; pulls: boolean } {
  try {
    const { tracker, forge } = portsOf(project);
    return { issues: Boolean(tracker.board), pulls: Boolean(forge.site) };
  } catch {
    // A provider is missing or broken. The project's jobs and `doctor` say so, and other projects must go on.
    return { issues: false, pulls: false };
  }
}

export const isPolled = (portsOf: PortsOf, project: Project): boolean =>
  Object.values(polledParts(portsOf, project)).includes(true);

function withTrialSecrets(vault: Vault, trial: NonNullable<Project["trialSecrets"]>): Vault {
  const tried = trial.map(({ name, encrypted }) => ({
    name,
    value: vault.cipher.decrypt(name, encrypted),
    pausedUntil: null,
  }));
  const isKept = ({ name }: { name: string }): boolean => !tried.some((it) => it.name === name);
  return { ...vault, all: async () => [...tried, ...(await vault.all()).filter(isKept)] };
}

export function projectPorts(
  options: {
    db: Db;
    registry: Registry;
    mirrors: Mirrors;
    sandbox: { url: string; token: string };
    /** Takes the place of `sandbox` for the built-in kinds of box. */
    pool?: { box(kind: BoxKindName): Box };
  } & Pick<ProjectContext, "vault" | "pollMs">,
): PortsOf {
  const { db, registry, mirrors, sandbox, pool, vault, pollMs } = options;

  return ({ trialSecrets, ...project }, pace) => {
    const mirror = mirrors.of(cacheKeyOf(project));
    const agents = roleAgents(registry, project);
    const boxAt = registry.pick("box", project.box, "box");
    const pooled = boxKindSchema.safeParse(project.box).data;
    const context = {
      db,
      project,
      places: placesOf(registry, project),
      mirror,
      vault: trialSecrets ? withTrialSecrets(vault, trialSecrets) : vault,
      pollMs,
      patienceMs: pace === "impatient" ? PATIENCE_MS : undefined,
    };
    return {
      project: withMaskedAddresses(project),
      places: context.places,
      mirror,
      tracker: trackerOf(registry, context),
      trackerIn: (tx) => trackerOf(registry, { ...context, db: tx }),
      forge: forgeOf(registry, context),
      ci: ciOf(registry, context),
      agents,
      committer: () => committerOf(context),

      box: project.runner
        ? runnerBox(
            registry.pick("box_runner", project.runner, "runner")({ db }),
            boxAt,
            boxAt(sandbox).takesFiles,
          )
        : ((pooled && pool?.box(pooled)) ?? boxAt(sandbox)),
    };
  };
}
