import { short } from "../../contracts/card.ts";
import type { EffectOf, ResultOf } from "../../contracts/jobs/effect.ts";
import type { PinnedJob } from "../../contracts/jobs/job.ts";
import type { Has } from "./delivery.ts";
import { proposalFor, type ReleaseHistory } from "./proposal.ts";
import { isNewer } from "./versions.ts";

export const askAgain = (why: string): ResultOf<"tag"> => ({
  end: "stale_version",
  reason: `Nothing was tagged: ${why}`,
});

/** Why no tag is to be made: it is there already, it would take something out of production, or it is not what was approved. */
export function obstacleToTag(
  job: PinnedJob,
  { commit, version, rollbackOf }: EffectOf<"tag">,
  history: ReleaseHistory,
  inCommit: Has,
): ResultOf<"tag"> | null {
  const [latest] = history.releases;
  if (latest?.commit === commit)
    return { end: version === null || version === latest.version ? "tagged" : "delivered", release: latest };
  if (latest && rollbackOf !== null && latest.commit !== rollbackOf) {
    const reason = `${latest.tag} was released since, and this rollback would undo that too.\nResume to watch production again, or skip.`;
    return { end: "refused", reason };
  }
  if (latest && rollbackOf === null && history.inLatest(commit)) return { end: "delivered", release: latest };
  if (latest && rollbackOf === null && !inCommit(latest.commit)) {
    const reason = `${short(commit)} does not contain ${latest.tag}, so releasing it would take work out of production.\nMerge ${latest.tag} into ${job.baseBranch} and release a commit that has both. Then resume.`;
    return { end: "refused", reason };
  }
  if (version !== null && !isNewer(version, latest))
    return askAgain(`version ${version} is not above ${latest?.tag}.`);
  const { warnings } = rollbackOf === null ? proposalFor(history, commit, inCommit) : { warnings: [] };
  return warnings.every((warning) => job.promotion.warnings.includes(warning))
    ? null
    : askAgain("something was rolled back or reverted after the question was asked.");
}
