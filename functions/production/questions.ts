import { isDeepStrictEqual } from "node:util";
import type { Happening } from "../../core/contracts/jobs/fact.ts";
import { isPinned, type Job, type PinnedJob } from "../../core/contracts/jobs/job.ts";
import type { ReleaseProposal } from "../../core/contracts/releases/production.ts";
import { awaitsRelease } from "../../core/lifecycle/release-news.ts";
import { nameOfRevert, revertIn } from "../../core/policy/releases/delivery.ts";
import { proposalFor } from "../../core/policy/releases/proposal.ts";
import type { Db } from "../../db/connect.ts";
import { recordUnlessAnswered } from "../../db/jobs/journal.ts";
import { deliveringJobs } from "../../db/releases/approvals.ts";
import type { ProjectServices } from "../services.ts";
import { type History, readHistory } from "./history.ts";

export const historyFor = (services: ProjectServices, { pin, baseBranch }: PinnedJob): Promise<History> =>
  readHistory(services, { ...pin.manifest, baseBranch });

export const releaseProposalOf = async (
  history: History,
  commit: string,
): Promise<Required<ReleaseProposal>> => proposalFor(history, commit, await history.within(commit));

function askedAbout({ promotion }: Job): unknown {
  const { proposedVersion: version, carries, warnings } = promotion;
  return { version, carries, warnings };
}

async function newsFor(history: History, job: PinnedJob): Promise<Happening | null> {
  const { release, approval } = job.promotion;
  const [newest] = history.releases;
  const latest = newest && { tag: newest.tag, commit: newest.commit };
  const contained = history.inLatest(job.head);
  const revert = contained && revertIn(history.inLatest, history.reverts, job.head);
  if (revert) return { type: "reverted", by: nameOfRevert(revert) };
  // Its own tag is about to be made, and that looks at the releases itself.
  if (approval) return null;
  if (latest && latest.tag !== release?.tag) {
    if (release && (release.rollback || !contained)) return { type: "superseded", release: latest };
    if (contained && awaitsRelease(job)) return { type: "carried", release: latest };
  }
  if (job.activity.wait?.cause !== "promote") return null;
  const proposal = await releaseProposalOf(history, job.head);
  return isDeepStrictEqual(proposal, askedAbout(job)) ? null : { type: "reproposed", proposal };
}

/** Tells a merged job what the tags now mean for it, unless it has moved on or has an answer to take up first. */
export async function followTagsOf(db: Db, history: History, job: PinnedJob): Promise<void> {
  const news = history.cards.some(({ commit }) => commit === job.head) && (await newsFor(history, job));
  if (news) await recordUnlessAnswered(db, job.id, ({ seq }) => (seq === job.seq ? news : null));
}

/** Does so for all of a project's jobs. Hold the release lock, and fetch first. */
export async function followTags(services: ProjectServices): Promise<void> {
  const histories = new Map<string, History>();
  for (const { job } of await deliveringJobs(services.db, services.project.name)) {
    const concerned = awaitsRelease(job) || job.promotion.release !== null;
    if (!concerned || !isPinned(job) || job.ending || job.promotion.approval) continue;
    const rules = `${job.baseBranch} ${job.pin.manifest.prod_tag_prefix}`;
    const history = histories.get(rules) ?? (await historyFor(services, job));
    histories.set(rules, history);
    await followTagsOf(services.db, history, job);
  }
}
