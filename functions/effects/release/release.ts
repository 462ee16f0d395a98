import { short } from "../../../core/contracts/card.ts";
import { askAgain, obstacleToTag } from "../../../core/policy/releases/tagging.ts";
import { nextVersion, releasesAmong, type VersionedRelease } from "../../../core/policy/releases/versions.ts";
import { readNotes } from "../../../db/releases/notes.ts";
import { fetchRepository } from "../../base/branch.ts";
import type { History } from "../../production/history.ts";
import { followTagsOf, historyFor, releaseProposalOf } from "../../production/questions.ts";
import { pushRelease, withReleaseLock } from "../../production/tagging.ts";
import type { EffectContext, Handler } from "../handler.ts";

/** The project's releases as the forge has them now, newest first. */
export async function freshReleases(context: EffectContext): Promise<VersionedRelease[]> {
  await fetchRepository(context);
  return releasesAmong(await context.mirror.tags(), context.job.pin.manifest.prod_tag_prefix);
}

/** A job that a release has reverted is ended here, before it can take that release for its delivery. */
const withHistory = <T>(context: EffectContext, work: (history: History) => Promise<T>): Promise<T> =>
  withReleaseLock(context, async () => {
    await fetchRepository(context);
    const history = await historyFor(context, context.job);
    await followTagsOf(context, history, context.job);
    return work(history);
  });

export const propose: Handler<"propose"> = {
  run: (context, { commit }) =>
    withHistory(context, async (history) => {
      const [latest] = history.releases;
      return latest && history.inLatest(commit)
        ? { end: "delivered", release: latest }
        : { end: "proposed", ...(await releaseProposalOf(context, history, commit)) };
    }),
};

export const tag: Handler<"tag"> = {
  run: (context, effect) =>
    withHistory(context, async (history) => {
      const { job } = context;
      const { commit, person, rollbackOf } = effect;
      const found = obstacleToTag(job, effect, history, await history.within(commit));
      if (found) return found;
      // A stored question may offer a rollback without a version.
      const version = effect.version ?? nextVersion(history.releases, history.at);
      const release = { tag: job.pin.manifest.prod_tag_prefix + version, commit };
      const tagOf = (id: string): string => history.releases.find((it) => it.commit === id)?.tag ?? short(id);
      const subject = rollbackOf
        ? `Roll back ${tagOf(rollbackOf)} to ${tagOf(commit)}`
        : `Release card ${job.card}`;
      const notes = rollbackOf ? null : await readNotes(context.db, job.id);
      return (await pushRelease(context, release, subject, person, notes))
        ? { end: "tagged", release }
        : askAgain(`somebody else has just made ${release.tag}.`);
    }),

  async readBack(context, { commit }) {
    const [latest] = await freshReleases(context);
    return latest?.commit === commit ? { end: "tagged", release: latest } : null;
  },
};
