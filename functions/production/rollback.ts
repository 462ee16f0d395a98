import { honour } from "../../adapters/seal.ts";
import { short } from "../../core/contracts/card.ts";
import type { Rollback, RollbackResult } from "../../core/contracts/releases/production.ts";
import type { TaskInputs } from "../../core/contracts/work.ts";
import { isNewer, releasesAmong } from "../../core/policy/releases/versions.ts";
import { judgeRelease } from "../../db/releases/deployments.ts";
import { finishRollback, readRollback, type StoredRollback, spendOn } from "../../db/releases/rollbacks.ts";
import type { ProjectServices } from "../services.ts";
import { forProject, problemText, type WorkerServices } from "../services.ts";
import { readRules } from "./rules.ts";
import { pushRelease, withReleaseLock } from "./tagging.ts";

const untagged = (why: string): RollbackResult => ({ problem: `Nothing was tagged: ${why}` });

/** It may run again after a crash, so it looks before it acts. */
async function tag(
  services: ProjectServices,
  { from, to, version, person }: Rollback,
  again: boolean,
): Promise<RollbackResult> {
  const { prod_tag_prefix: prefix } = (await readRules(services)).rules;
  const release = { tag: prefix + version, commit: to.commit };
  const releases = releasesAmong(await services.mirror.tags(), prefix);
  const [latest] = releases;
  if (!(again && releases.some(({ tag, commit }) => tag === release.tag && commit === release.commit))) {
    if (latest?.tag !== from.tag || latest.commit !== from.commit)
      return untagged(`the latest release is no longer ${from.tag} at ${short(from.commit)}.`);
    if (!isNewer(version, latest)) return untagged(`version ${version} is not above ${latest.tag}.`);
    if (!(await pushRelease(services, release, `Roll back ${from.tag} to ${to.tag}`, person)))
      return untagged(`somebody else has just made ${release.tag}.`);
  }
  await judgeRelease(services.db, services.project.name, from.commit, false);
  return { tag: release.tag, at: Date.now() };
}

async function carryOut(services: ProjectServices, stored: StoredRollback): Promise<RollbackResult> {
  const rollback = honour("rollback", stored, services.sealPublicKey);
  if (typeof rollback === "string") return untagged(`${rollback}.`);
  if (rollback.project !== stored.project) return untagged("it was made for another project.");
  if (!(await spendOn(services.db, stored, rollback.nonce))) return untagged("its seal was spent before.");
  // A push whose reply was lost may have made the tag, which the second try finds.
  return withReleaseLock(services, () =>
    tag(services, rollback, stored.spent).catch(() => tag(services, rollback, true)),
  ).catch(async (error) => ({ problem: await problemText(services, error) }));
}

/** Verifies and spends the seal of a project's rollback, and releases the earlier commit under a new tag. */
export async function rollBack(
  services: WorkerServices,
  { id }: TaskInputs["rollback"],
): Promise<RollbackResult> {
  const { db } = services;
  const stored = await readRollback(db, id);
  if (stored.result) return stored.result;
  const result = await carryOut(await forProject(services, stored.project), stored);
  await finishRollback(db, stored, result);
  return result;
}
