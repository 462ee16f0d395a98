import { commitsBetween, countBetween } from "../../adapters/git/history.ts";
import type { Release } from "../../core/contracts/jobs/evidence.ts";
import { asLogin } from "../../core/contracts/people.ts";
import type { RollbackOffer, Shipment, Survey } from "../../core/contracts/releases/environments.ts";
import type { Production } from "../../core/contracts/releases/production.ts";
import { chainOf } from "../../core/policy/releases/chain.ts";
import { type Has, revertIn } from "../../core/policy/releases/delivery.ts";
import { type MergedCard, nameOfCard } from "../../core/policy/releases/proposal.ts";
import { nextVersion } from "../../core/policy/releases/versions.ts";
import { deliveringJobs } from "../../db/releases/approvals.ts";
import { resolve } from "../effects/release/deploy-evidence.ts";
import { readHistory } from "../production/history.ts";
import { rollbackTargets } from "../production/rollback-targets.ts";
import { track } from "../production/track.ts";
import type { ProjectServices } from "../services.ts";

const LISTED_COMMITS = 50;
const LISTED_CARDS = 20;
const LISTED_RELEASES = 10;

/** Each request has its own time limit, and nothing else ends a survey. */
const unending = new AbortController().signal;

async function shipments(services: ProjectServices, latest: Release | null): Promise<Shipment[]> {
  const found: Shipment[] = [];
  for (const { job } of await deliveringJobs(services.db, services.project.name)) {
    const commit = job.activity.wait?.cause === "promote" && job.head;
    if (!commit || !(await resolve(services, [commit])).has(commit)) continue;
    found.push({
      card: job.card,
      commit,
      commits: await commitsBetween(services.mirror, latest?.commit, commit, LISTED_COMMITS),
      total: await countBetween(services.mirror, latest?.commit, commit),
    });
  }
  return found;
}

async function rollbackOffer(
  services: ProjectServices,
  { rules, environments }: Production,
  from: Release,
): Promise<RollbackOffer | null> {
  const history = await readHistory(services, rules);
  const { cards, reverts, inLatest } = history;
  const runs = (has: Has, { commit }: MergedCard): boolean => has(commit) && !revertIn(has, reverts, commit);
  const onlyIn = (one: Has, other: Has): string[] =>
    cards
      .filter((card) => runs(one, card) && !runs(other, card))
      .slice(0, LISTED_CARDS)
      .map(nameOfCard);
  const live = environments.find(({ production }) => production)?.running?.commit;
  const targets: RollbackOffer["targets"] = [];
  for (const target of (await rollbackTargets(services, history.releases, from.commit)).slice(
    0,
    LISTED_RELEASES,
  )) {
    const has = await history.within(target.commit);
    targets.push({
      ...target,
      removes: onlyIn(inLatest, has),
      restores: onlyIn(has, inLatest),
      running: target.commit === live,
      commits: await countBetween(services.mirror, target.commit, from.commit),
    });
  }
  if (targets.length === 0) return null;
  const approvers = rules.prod_approvers.map(asLogin);
  return {
    version: nextVersion(history.releases, history.at),
    tagPrefix: rules.prod_tag_prefix,
    approvers,
    targets,
  };
}

/** What a project's environments run now, what each waiting approval would ship, and where a rollback can go. */
export async function survey(services: ProjectServices): Promise<Survey> {
  const production = await track(services, unending);
  const { rules, latestRelease, environments } = production;
  const releasing = latestRelease && chainOf(rules).production !== null;
  return {
    at: new Date().toISOString(),
    baseBranch: rules.baseBranch,
    latestRelease,
    environments,
    rollback: releasing ? await rollbackOffer(services, production, latestRelease) : null,
    shipments: await shipments(services, latestRelease),
  };
}
