import { short } from "../../core/contracts/card.ts";
import { type Production, RED_PRODUCTION } from "../../core/contracts/releases/production.ts";
import { maskAddressesIn } from "../../core/formats/address-secrets.ts";
import { releasesPath } from "../../core/formats/links.ts";
import { chainOf } from "../../core/policy/releases/chain.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { announce } from "../../db/changes.ts";
import { dropReports, fileReport, reportStands } from "../../db/notices/reports.ts";
import { healthLack } from "../effects/release/deploy-evidence.ts";
import type { ProjectServices } from "../services.ts";
import { knownSecrets } from "../services.ts";
import type { Declared } from "./environments.ts";

/** One failed request is no outage, and neither is a restart. */
const FAILURES_FOR_RED = 3;

async function troubleIn(
  services: ProjectServices,
  declared: Declared,
  signal: AbortSignal,
): Promise<string | null> {
  const url = declared.health_url ?? declared.version_url;
  const unwell = url ? await healthLack(url, signal) : null;
  if (unwell || !declared.deploy_ref) return unwell?.reason ?? null;
  const last = (await services.forge.deployments(declared.deploy_ref)).find(
    ({ status }) => status !== "pending",
  );
  return last?.status === "failure" ? `The deployment of ${short(last.commit)} failed.` : null;
}

/**
 * Checks a production that has had a release. While it is red one report stands, so the notifiers hear of it once.
 * Takes and gives how many checks in a row have failed without making it red yet.
 */
export async function checkHealth(
  services: ProjectServices,
  { rules, latestRelease }: Production,
  failures: number,
  signal: AbortSignal,
): Promise<number> {
  const { db, publicUrl } = services;
  const project = services.project.name;
  const name = latestRelease && chainOf(rules).production;
  const trouble = name && (await troubleIn(services, rules.environments[name] ?? {}, signal));
  signal.throwIfAborted();
  const wasRed = await reportStands(db, project, RED_PRODUCTION);
  if (!trouble && !wasRed) return 0;
  if (trouble && !wasRed && failures + 1 < FAILURES_FOR_RED) return failures + 1;
  if (trouble) {
    await fileReport(db, publicUrl, {
      project,
      key: RED_PRODUCTION,
      title: `Production of ${project} is red`,
      message: `${redact(maskAddressesIn(trouble), await knownSecrets(services))} The latest release is ${latestRelease?.tag}.`,
      path: releasesPath(project),
    });
  } else await dropReports(db, project, [RED_PRODUCTION]);
  if (wasRed !== Boolean(trouble)) await announce(db, { topic: "deploy", project });
  return 0;
}
