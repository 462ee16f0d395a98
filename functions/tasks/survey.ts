import { commitsBetween, countBetween, subjectOf } from "../../adapters/git/history.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import { short } from "../../core/contracts/card.ts";
import type { Environment, Shipment, Survey } from "../../core/contracts/environments.ts";
import type { Release } from "../../core/contracts/evidence.ts";
import type { Manifest } from "../../core/contracts/manifest.ts";
import { explain } from "../../core/contracts/refusal.ts";
import { chainOf } from "../../core/policy/chain.ts";
import { releasesAmong } from "../../core/policy/releases.ts";
import { deliveringJobs } from "../../db/approvals.ts";
import { readProject } from "../../db/projects.ts";
import { readBase } from "../base-branch.ts";
import { commitsNamedBy, healthLack, resolve } from "../effects/deploy-evidence.ts";
import type { Services } from "../services.ts";

const LISTED_COMMITS = 50;

type Declared = Partial<Manifest["environments"][string]>;

/** Each request has its own time limit, and nothing else ends a survey. */
const unending = new AbortController().signal;

async function runningIn(
  ports: ProjectPorts,
  { version_url, deploy_ref }: Declared,
): Promise<{ commit: string } | { reason: string }> {
  if (version_url) {
    const named = await commitsNamedBy(ports, version_url, unending);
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
): Promise<Omit<Environment, "name" | "production">> {
  const { health_url, url = null } = declared;
  const [found, unwell] = await Promise.all([
    runningIn(ports, declared).catch((error) => ({ reason: explain(error) })),
    health_url ? healthLack(health_url, unending) : null,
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

async function shipments(
  { db }: Services,
  ports: ProjectPorts,
  latest: Release | undefined,
): Promise<Shipment[]> {
  const found: Shipment[] = [];
  for (const { job } of await deliveringJobs(db, ports.project.name)) {
    const commit = job.wait?.cause === "promote" && job.head;
    if (!commit || !(await resolve(ports, [commit])).has(commit)) continue;
    found.push({
      card: job.card,
      commit,
      commits: await commitsBetween(ports.mirror, latest?.commit, commit, LISTED_COMMITS),
      total: await countBetween(ports.mirror, latest?.commit, commit),
    });
  }
  return found;
}

/** Asks the environments themselves, since a journal knows nothing of what others have deployed. */
export async function survey(services: Services, project: string): Promise<Survey> {
  const ports = services.portsOf(await readProject(services.db, project));
  const { pin, base } = await readBase(ports);
  const { environments, prod_tag_prefix } = pin.manifest;
  const { before, production } = chainOf(pin.manifest);
  const releases = releasesAmong(await ports.mirror.tags(), prod_tag_prefix);
  const names = new Set([...before, ...(production ? [production] : []), ...Object.keys(environments)]);
  const look = async (name: string): Promise<Environment> => ({
    name,
    production: name === production,
    ...(await stateOf(ports, environments[name] ?? {}, base, releases)),
  });
  return {
    at: new Date().toISOString(),
    baseBranch: pin.baseBranch,
    latestRelease: releases[0] ?? null,
    environments: await Promise.all([...names].map(look)),
    shipments: await shipments(services, ports, releases[0]),
  };
}
