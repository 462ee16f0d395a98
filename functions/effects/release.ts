import { tagObject } from "../../adapters/git/commits.ts";
import { short } from "../../core/contracts/card.ts";
import type { EffectOf, ResultOf } from "../../core/contracts/effect.ts";
import { isNewer, nextVersion, releasesAmong, type VersionedRelease } from "../../core/policy/releases.ts";
import { fetchRepository } from "../base-branch.ts";
import { carriedCards, tellCarried } from "./carried-cards.ts";
import type { Context, Handler } from "./handler.ts";

/** The project's releases as the forge has them now, newest first. */
export async function freshReleases(context: Context): Promise<VersionedRelease[]> {
  await fetchRepository(context);
  return releasesAmong(await context.mirror.tags(), context.job.pin.manifest.prod_tag_prefix);
}

export const propose: Handler<"propose"> = {
  async run(context, { commit }) {
    const [latest] = await freshReleases(context);
    const delivered = latest && (await context.mirror.contains(latest.commit, commit));
    return delivered
      ? { end: "delivered", release: latest }
      : {
          end: "proposed",
          version: nextVersion(latest),
          carries: await carriedCards(context, commit, latest),
        };
  },
};

/** Why no tag is to be made: it is there already, or it would take something out of production. */
async function obstacle(
  { mirror, job }: Context,
  { commit, version, rollbackOf }: EffectOf<"tag">,
  latest: VersionedRelease,
): Promise<ResultOf<"tag"> | null> {
  if (latest.commit === commit) return { end: "tagged", release: latest };
  if (rollbackOf !== null && latest.commit !== rollbackOf) {
    const reason = `${latest.tag} was released since, and this rollback would undo that too.\nResume to watch production again, or skip.`;
    return { end: "refused", reason };
  }
  if (rollbackOf === null && (await mirror.contains(latest.commit, commit)))
    return { end: "delivered", release: latest };
  if (rollbackOf === null && !(await mirror.contains(commit, latest.commit))) {
    const reason = `${short(commit)} does not contain ${latest.tag}, so releasing it would take work out of production.\nMerge ${latest.tag} into ${job.pin.baseBranch} and release a commit that has both. Then resume.`;
    return { end: "refused", reason };
  }
  if (version === null || isNewer(version, latest)) return null;
  return {
    end: "stale_version",
    reason: `Nothing was tagged: version ${version} is not above ${latest.tag}.`,
  };
}

async function makeTag(context: Context, effect: EffectOf<"tag">): Promise<ResultOf<"tag">> {
  const { forge, mirror, job } = context;
  const { commit, person, rollbackOf } = effect;
  const [latest] = await freshReleases(context);
  const found = latest && (await obstacle(context, effect, latest));
  if (found) return found;
  const name = job.pin.manifest.prod_tag_prefix + (effect.version ?? nextVersion(latest));
  const message = `${rollbackOf ? `Roll back ${short(rollbackOf)}` : `Release card ${job.card}`}\n\nApproved by ${person}.`;
  const object = await tagObject(mirror, name, commit, message);
  return (await mirror.push(await forge.remote(), object, `refs/tags/${name}`, null))
    ? { end: "tagged", release: { tag: name, commit } }
    : { end: "stale_version", reason: `Nothing was tagged: somebody else has just made ${name}.` };
}

export const tag: Handler<"tag"> = {
  run: (context, effect) =>
    context.locks.hold(`release ${context.project.name}`, async () => {
      const { commit, rollbackOf } = effect;
      const result = await makeTag(context, effect);
      if (result.end === "tagged")
        await tellCarried(context, rollbackOf ?? commit, rollbackOf ? null : result.release);
      return result;
    }),

  async readBack(context, { commit }) {
    const [latest] = await freshReleases(context);
    return latest?.commit === commit ? { end: "tagged", release: latest } : null;
  },
};
