import { isDeepStrictEqual } from "node:util";
import type { Happening } from "../../core/contracts/jobs/fact.ts";
import { isPinned, type Job, type PinnedJob } from "../../core/contracts/jobs/job.ts";
import type { NotedProposal } from "../../core/contracts/releases/production.ts";
import { awaitsRelease } from "../../core/lifecycle/release-news.ts";
import { nameOfRevert, revertIn } from "../../core/policy/releases/delivery.ts";
import { proposalFor } from "../../core/policy/releases/proposal.ts";
import { recordUnlessAnswered } from "../../db/jobs/journal.ts";
import { deliveringJobs } from "../../db/releases/approvals.ts";
import { readNotes } from "../../db/releases/notes.ts";
import type { ProjectServices } from "../services.ts";
import { type History, readHistory } from "./history.ts";
import { writeNotes } from "./notes.ts";

export const historyFor = (services: ProjectServices, { pin, baseBranch }: PinnedJob): Promise<History> =>
  readHistory(services, { ...pin.manifest, baseBranch });

export const releaseProposalOf = async (
  services: ProjectServices,
  history: History,
  commit: string,
): Promise<NotedProposal> => ({
  ...proposalFor(history, commit, await history.within(commit)),
  notes: await writeNotes(services, history, commit),
});

function askedAbout({ promotion }: Job): unknown {
  const { proposedVersion: version, carries, warnings } = promotion;
  return { version, carries, warnings };
}

async function newsFor(
  services: ProjectServices,
  history: History,
  job: PinnedJob,
): Promise<Happening | null> {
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
  // Notes stay as they were shown until the release itself differs. A question that was asked without them stands too.
  const notes = await readNotes(services.db, job.id);
  const stands =
    isDeepStrictEqual(proposalFor(history, job.head, await history.within(job.head)), askedAbout(job)) &&
    (!notes || isDeepStrictEqual(notes.since, latest ?? null));
  return stands
    ? null
    : { type: "reproposed", proposal: await releaseProposalOf(services, history, job.head) };
}

/** Tells a merged job what the tags now mean for it, unless it has moved on or has an answer to take up first. */
export async function followTagsOf(
  services: ProjectServices,
  history: History,
  job: PinnedJob,
): Promise<void> {
  const news =
    history.cards.some(({ commit }) => commit === job.head) && (await newsFor(services, history, job));
  if (news) await recordUnlessAnswered(services.db, job.id, ({ seq }) => (seq === job.seq ? news : null));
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
    await followTagsOf(services, history, job);
  }
}
