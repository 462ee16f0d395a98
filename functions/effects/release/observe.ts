import { setTimeout as sleep } from "node:timers/promises";
import type { EffectOf, NotReached } from "../../../core/contracts/jobs/effect.ts";
import { nextVersion } from "../../../core/policy/releases/versions.ts";
import { showProgress } from "../../../db/jobs/jobs.ts";
import { readJob } from "../../../db/jobs/journal.ts";
import { judgeRelease } from "../../../db/releases/deployments.ts";
import type { Watch } from "../../boxes/command.ts";
import { rollbackTargets } from "../../production/rollback-targets.ts";
import { restoreWork } from "../commits.ts";
import type { EffectContext, Handler } from "../handler.ts";
import { deploymentLack, healthLack, type Lack, versionLack } from "./deploy-evidence.ts";
import { freshReleases } from "./release.ts";

const FIRST_POLL_MS = 250;
const SLOWEST_POLL_MS = 10_000;

type Observation = EffectOf<"observe">;

async function look(
  context: EffectContext,
  effect: Observation,
  signal: AbortSignal,
): Promise<{ lack: Lack; confirmed: boolean }> {
  const { target } = effect;
  if ("workflow" in target) {
    const runs = await context.ci.runs(target.workflow, context.job.baseBranch);
    return { lack: await deploymentLack(context, "Its run", runs, effect), confirmed: true };
  }
  const { health_url, version_url, deploy_ref } =
    context.job.pin.manifest.environments[target.environment] ?? {};
  const confirmed = Boolean(version_url || deploy_ref);
  if (!confirmed && effect.exactSince !== null) {
    const reason =
      "it has only a health_url, which cannot show that it runs the earlier commit. Check that yourself and skip, or declare a version_url.";
    return { lack: { reason, final: true }, confirmed };
  }
  // Health comes last: before the new version is seen, it may be the old one's.
  const lack =
    (deploy_ref &&
      (await deploymentLack(
        context,
        "The deployment",
        await context.forge.deployments(deploy_ref),
        effect,
      ))) ||
    (version_url && (await versionLack(context, version_url, effect, signal))) ||
    (health_url && (await healthLack(health_url, signal))) ||
    null;
  return { lack, confirmed };
}

/** Sleeps, but not past a report of a deployment. */
async function pause(
  { changes, project }: EffectContext,
  ms: number,
  { closing, ending }: Watch,
): Promise<void> {
  const reported = new AbortController();
  const unsubscribe = changes.subscribe((change) => {
    if (change.topic === "deploy" && change.project === project.name) reported.abort();
  });
  await sleep(ms, null, { signal: AbortSignal.any([closing, ending, reported.signal]) }).catch(() => {});
  unsubscribe();
}

/** Where a rollback from `commit` would go, and the version that it would get. */
async function wayBack(
  context: EffectContext,
  commit: string,
): Promise<Pick<NotReached, "lastGood" | "rollbackAs">> {
  const releases = await freshReleases(context);
  const [lastGood = null] = await rollbackTargets(context, releases, commit);
  return { lastGood, rollbackAs: nextVersion(releases, Date.now()) };
}

export const observe: Handler<"observe"> = {
  run: async () => "launched",

  async follow(context, effect, watch) {
    const { db, job, open, project } = context;
    const deadline = open.startedAt + effect.timeoutMs;
    const release = job.promotion.release;
    const judges =
      "production" in effect.target && effect.target.production && release?.own && !release.rollback;
    await restoreWork(context);
    for (let delay = FIRST_POLL_MS; !watch.ending.aborted; delay = Math.min(delay * 1.3, SLOWEST_POLL_MS)) {
      const { lack, confirmed } = await look(context, effect, watch.closing);
      watch.closing.throwIfAborted();
      if (!lack || lack.final || Date.now() >= deadline) {
        if (judges) await judgeRelease(db, project.name, effect.commit, !lack);
        if (!lack) return { end: "reached", confirmed };
        return {
          end: "not_reached",
          reason: lack.reason,
          ...(judges ? await wayBack(context, effect.commit) : { lastGood: null }),
        };
      }
      // A rollback may have taken the release away that this is watching for.
      if ((await readJob(db, job.id))?.open?.key !== open.key) return null;
      await showProgress(db, job, `${lack.reason} Watching until ${new Date(deadline).toISOString()}.`);
      await pause(context, Math.min(delay, deadline - Date.now()), watch);
    }
    return null;
  },
};
