import { short } from "../../../core/contracts/card.ts";
import type { EffectOf, ResultOf } from "../../../core/contracts/jobs/effect.ts";
import {
  isNewer,
  nextVersion,
  releasesAmong,
  type VersionedRelease,
} from "../../../core/policy/releases/versions.ts";
import { fetchRepository } from "../../base-branch.ts";
import type { History } from "../../production/history.ts";
import { followTagsOf, historyFor, proposalOf } from "../../production/questions.ts";
import { pushRelease, withReleaseLock } from "../../production/tagging.ts";
import type { Context, Handler } from "../handler.ts";

/** The project's releases as the forge has them now, newest first. */
export async function freshReleases(context: Context): Promise<VersionedRelease[]> {
  await fetchRepository(context);
  return releasesAmong(await context.mirror.tags(), context.job.pin.manifest.prod_tag_prefix);
}

/** A job that a release has reverted is ended here, before it can take that release for its delivery. */
const withHistory = <T>(context: Context, work: (history: History) => Promise<T>): Promise<T> =>
  withReleaseLock(context, async () => {
    await fetchRepository(context);
    const history = await historyFor(context, context.job);
    await followTagsOf(context.db, history, context.job);
    return work(history);
  });

export const propose: Handler<"propose"> = {
  run: (context, { commit }) =>
    withHistory(context, async (history) => {
      const [latest] = history.releases;
      return latest && history.inLatest(commit)
        ? { end: "delivered", release: latest }
        : { end: "proposed", ...(await proposalOf(history, commit)) };
    }),
};

const askAgain = (why: string): ResultOf<"tag"> => ({
  end: "stale_version",
  reason: `Nothing was tagged: ${why}`,
});

/** Why no tag is to be made: it is there already, it would take something out of production, or it is not what was approved. */
async function obstacle(
  { mirror, job }: Context,
  { commit, version, rollbackOf }: EffectOf<"tag">,
  history: History,
): Promise<ResultOf<"tag"> | null> {
  const [latest] = history.releases;
  if (latest?.commit === commit)
    return { end: version === null || version === latest.version ? "tagged" : "delivered", release: latest };
  if (latest && rollbackOf !== null && latest.commit !== rollbackOf) {
    const reason = `${latest.tag} was released since, and this rollback would undo that too.\nResume to watch production again, or skip.`;
    return { end: "refused", reason };
  }
  if (latest && rollbackOf === null && history.inLatest(commit)) return { end: "delivered", release: latest };
  if (latest && rollbackOf === null && !(await mirror.contains(commit, latest.commit))) {
    const reason = `${short(commit)} does not contain ${latest.tag}, so releasing it would take work out of production.\nMerge ${latest.tag} into ${job.pin.baseBranch} and release a commit that has both. Then resume.`;
    return { end: "refused", reason };
  }
  if (version !== null && !isNewer(version, latest))
    return askAgain(`version ${version} is not above ${latest?.tag}.`);
  const { warnings } = rollbackOf === null ? await proposalOf(history, commit) : { warnings: [] };
  return warnings.every((warning) => job.promotion.warnings?.includes(warning))
    ? null
    : askAgain("something was rolled back or reverted after the question was asked.");
}

export const tag: Handler<"tag"> = {
  run: (context, effect) =>
    withHistory(context, async (history) => {
      const { job } = context;
      const { commit, person, rollbackOf } = effect;
      const found = await obstacle(context, effect, history);
      if (found) return found;
      // A stored question may offer a rollback without a version.
      const version = effect.version ?? nextVersion(history.releases[0]);
      const release = { tag: job.pin.manifest.prod_tag_prefix + version, commit };
      const subject = rollbackOf ? `Roll back ${short(rollbackOf)}` : `Release card ${job.card}`;
      return (await pushRelease(context, release, subject, person))
        ? { end: "tagged", release }
        : askAgain(`somebody else has just made ${release.tag}.`);
    }),

  async readBack(context, { commit }) {
    const [latest] = await freshReleases(context);
    return latest?.commit === commit ? { end: "tagged", release: latest } : null;
  },
};
