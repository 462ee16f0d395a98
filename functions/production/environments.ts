import { countBetween, subjectOf } from "../../adapters/git/history.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import { short } from "../../core/contracts/card.ts";
import type { Release } from "../../core/contracts/jobs/evidence.ts";
import type { Manifest } from "../../core/contracts/projects/manifest.ts";
import { explain } from "../../core/contracts/refusal.ts";
import type { EnvironmentState } from "../../core/contracts/releases/environments.ts";
import type { ReleaseRules } from "../../core/contracts/releases/production.ts";
import { chainOf } from "../../core/policy/releases/chain.ts";
import { commitsNamedBy, healthLack, resolve } from "../effects/release/deploy-evidence.ts";

export type Declared = Partial<Manifest["environments"][string]>;

async function runningIn(
  ports: ProjectPorts,
  { version_url, deploy_ref }: Declared,
  signal: AbortSignal,
): Promise<{ commit: string } | { reason: string }> {
  if (version_url) {
    const named = await commitsNamedBy(ports, version_url, signal);
    if ("reason" in named) return named;
    const [commit, ...others] = named.commits;
    if (commit && others.length === 0) return { commit };
    return { reason: `${version_url} names several commits: ${named.commits.map(short).join(", ")}.` };
  }
  if (!deploy_ref) return { reason: "The manifest gives it neither a version_url nor a deploy_ref." };
  const live = (await ports.forge.deployments(deploy_ref)).find(({ status }) => status === "success");
  if (!live) return { reason: `No deployment to ${deploy_ref} has been reported as successful.` };
  const commit = (await resolve(ports, [live.commit])).get(live.commit);
  return commit
    ? { commit }
    : { reason: `It was given ${short(live.commit)}, which is no commit of this repository.` };
}

async function stateOf(
  ports: ProjectPorts,
  declared: Declared,
  base: string,
  releases: Release[],
  signal: AbortSignal,
): Promise<Omit<EnvironmentState, "name" | "production">> {
  const { health_url, url = null } = declared;
  const [found, unwell] = await Promise.all([
    runningIn(ports, declared, signal).catch((error) => ({ reason: explain(error) })),
    health_url ? healthLack(health_url, signal) : null,
  ]);
  const health = { url, healthy: health_url ? !unwell : null, trouble: unwell?.reason ?? null };
  if ("reason" in found) return { ...health, running: null, unknown: found.reason };
  const { commit } = found;
  const running = {
    commit,
    subject: await subjectOf(ports.mirror, commit),
    tag: releases.find((release) => release.commit === commit)?.tag ?? null,
    behind: await countBetween(ports.mirror, commit, base),
  };
  return { ...health, running, unknown: null };
}

/** Asks the environments themselves, since a journal knows nothing of what others have deployed. */
export function askEnvironments(
  ports: ProjectPorts,
  rules: ReleaseRules,
  base: string,
  releases: Release[],
  signal: AbortSignal,
): Promise<EnvironmentState[]> {
  const { before, production } = chainOf(rules);
  const names = new Set([...before, ...(production ? [production] : []), ...Object.keys(rules.environments)]);
  const look = async (name: string): Promise<EnvironmentState> => ({
    name,
    production: name === production,
    ...(await stateOf(ports, rules.environments[name] ?? {}, base, releases, signal)),
  });
  return Promise.all([...names].map(look));
}
