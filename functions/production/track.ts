import { isDeepStrictEqual } from "node:util";
import type { EnvironmentState } from "../../core/contracts/releases/environments.ts";
import {
  type Production,
  RED_PRODUCTION,
  type ReleaseRules,
} from "../../core/contracts/releases/production.ts";
import { chainOf } from "../../core/policy/releases/chain.ts";
import { deliveryNow, type SeenProduction } from "../../core/policy/releases/delivery.ts";
import { releasesAmong } from "../../core/policy/releases/versions.ts";
import { announce } from "../../db/changes.ts";
import { reportStands } from "../../db/notices/reports.ts";
import { type DeliveryRow, deliveryRows, saveDelivery } from "../../db/releases/deliveries.ts";
import { judgeRelease } from "../../db/releases/deployments.ts";
import { readProduction, saveProduction } from "../../db/releases/productions.ts";
import { digest } from "../digest.ts";
import type { ProjectServices } from "../services.ts";
import { askEnvironments } from "./environments.ts";
import { type History, readHistory } from "./history.ts";
import { followTags } from "./questions.ts";
import { readRules } from "./rules.ts";
import { withReleaseLock } from "./tagging.ts";

/** A project without a production is delivered in the last environment of its chain, or else on its base branch. */
function lastStop(rules: ReleaseRules, environments: EnvironmentState[]): EnvironmentState | undefined {
  const { before, production } = chainOf(rules);
  return environments.find(({ name }) => name === (production ?? before.at(-1)));
}

/** What that place runs, as a sighting for each card. Null if it could tell, and does not now. */
async function sightings(
  history: History,
  seen: Production,
  base: string,
): Promise<((card: DeliveryRow) => SeenProduction) | null> {
  const last = lastStop(seen.rules, seen.environments);
  const { version_url, deploy_ref } = (last && seen.rules.environments[last.name]) ?? {};
  const confirmed = Boolean(version_url || deploy_ref);
  const assumed = last?.production ? seen.latestRelease?.commit : base;
  const commit = confirmed ? last?.running?.commit : assumed;
  if (!commit) return null;
  const has = await history.within(commit);
  const tag = last?.production && history.releases.find((it) => it.commit === commit)?.tag;
  const release = tag ? { tag, commit } : null;
  return ({ outcome }) => ({
    has,
    release,
    admits: last?.healthy !== false && (confirmed || outcome !== null),
  });
}

async function noteDeliveries(
  services: ProjectServices,
  seen: Production,
  base: string,
  rows: DeliveryRow[],
): Promise<void> {
  const { db, project } = services;
  if (rows.length === 0) return;
  const history = await readHistory(services, seen.rules, rows);
  const sightingOf = await sightings(history, seen, base);
  let changed = false;
  for (const row of rows) {
    const before = row.delivery;
    const now = before && deliveryNow(before, history, sightingOf?.(row) ?? null);
    if (!now || isDeepStrictEqual(before, now)) continue;
    changed = (await saveDelivery(db, project.name, row.id, before, now)) || changed;
  }
  if (!changed) return;
  await announce(db, { topic: "insights" });
  await announce(db, { topic: "inbox" });
  // The waiting questions warn of what production has lost.
  await withReleaseLock(services, () => followTags(services));
}

/** A rollback passes over the releases that production was last seen to fail on. */
async function judgeRunning(
  { db, project }: ProjectServices,
  { environments, latestRelease }: Production,
): Promise<void> {
  const { running, healthy = null } = environments.find(({ production }) => production) ?? {};
  if (!running || healthy === null || running.commit !== latestRelease?.commit) return;
  if (healthy || (await reportStands(db, project.name, RED_PRODUCTION)))
    await judgeRelease(db, project.name, running.commit, healthy);
}

/** Looks at a project's tags and environments, and brings its questions and its cards' deliveries in line with them. */
export const track = (services: ProjectServices, signal: AbortSignal): Promise<Production> =>
  services.locks.hold(`production ${services.project.name}`, async () => {
    const { db, mirror, project } = services;
    const last = await readProduction(db, project.name);
    const rows = await deliveryRows(db, project.name);
    const { rules, base, releases, compared } = await withReleaseLock(services, async () => {
      const { rules, base } = await readRules(services);
      const releases = releasesAmong(await mirror.tags(), rules.prod_tag_prefix);
      const compared = digest([rules, base, releases, rows.map(({ id, seq }) => [id, seq])]);
      if (compared !== last?.compared) await followTags(services);
      return { rules, base, releases, compared };
    });
    const environments = await askEnvironments(services, rules, base, releases, signal);
    signal.throwIfAborted();
    const [latestRelease = null] = releases.map(({ tag, commit }) => ({ tag, commit }));
    const production = { rules, latestRelease, environments, compared };
    await judgeRunning(services, production);
    if (digest(production) === digest(last)) return production;
    await noteDeliveries(services, production, base, rows);
    await saveProduction(db, project.name, production);
    await announce(db, { topic: "production", project: project.name });
    return production;
  });
