import { LRUCache } from "lru-cache";
import { conflictsWith } from "../../adapters/git/commits.ts";
import {
  isPinned,
  type Job,
  type PinnedJob,
  personsPull,
  unmergedWork,
} from "../../core/contracts/jobs/job.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { cardUrl } from "../../core/formats/links.ts";
import {
  isBeforeMerge,
  isStranded,
  newsFor,
  restOf,
  type SeenPull,
} from "../../core/policy/merging/pull-news.ts";
import type { ForgeSite } from "../../core/ports/forge.ts";
import { showProgress } from "../../db/jobs/jobs.ts";
import { recordUnlessAnswered } from "../../db/jobs/journal.ts";
import { liveJobs } from "../../db/jobs/lists.ts";
import { readThread } from "../../db/thread/entries.ts";
import { fetchRepository } from "../base/branch.ts";
import { readChecks } from "../effects/forge/pull-signals.ts";
import { askedUnder, askingKey } from "../issues/asking.ts";
import { knownSecrets, type ProjectServices, problemText } from "../services.ts";
import { takeInDiscussion } from "./comments.ts";

// One list says which pull requests have changed. It does not show checks, and its times are whole seconds, so each
// is also looked at now and then: less often the longer it has waited.
const FEWEST_POLLS = 3;
const MOST_POLLS = 30;

const looks = new LRUCache<string, { at: number; stamp: string | undefined }>({ max: 10_000 });

function isDue({ pollMs }: ProjectServices, job: Job, key: string, stamp: string | undefined): boolean {
  const last = looks.get(key);
  const polls = Math.min(MOST_POLLS, Math.max(FEWEST_POLLS, (Date.now() - job.updatedAt) / 2 / pollMs));
  return !last || (stamp !== undefined && stamp !== last.stamp) || Date.now() - last.at >= polls * pollMs;
}

function noteLook(key: string, stamp: string | undefined): void {
  looks.set(key, { at: Date.now(), stamp: stamp ?? looks.get(key)?.stamp });
}

/** A job that is at work reads the rest of its pull request itself, and then also says if that cannot be done. */
async function listen(
  services: ProjectServices,
  forge: ForgeSite,
  job: Job,
  number: number,
  stamp: string | undefined,
): Promise<void> {
  const key = `${job.id} at work`;
  if (!isDue(services, job, key, stamp)) return;
  try {
    await takeInDiscussion(services, forge, job, number);
    noteLook(key, stamp);
  } catch (error) {
    if (!(error instanceof Refusal) || error.hints.retryAt) throw error;
  }
}

/** Without an issue, the pull request is the only place on the forge where people can see a question. */
async function showQuestion(
  services: ProjectServices,
  forge: ForgeSite,
  job: Job,
  number: number,
): Promise<void> {
  const { wait } = job.activity;
  if (wait?.cause !== "question" || (services.tracker.board && !personsPull(job))) return;
  const key = askingKey(job, wait);
  const asked = askedUnder(
    key,
    await readThread(services.db, job.project, job.card),
    await knownSecrets(services),
  );
  const how = `[The answer goes on the card](${cardUrl(services.publicUrl, job.project, job.card)}). A comment here reaches the agent only after that.`;
  if (asked) await forge.comment(number, key, `${asked}\n\n${how}`);
}

/** No list shows that a base has moved, so git is asked each time. */
async function lookAtPersonsPull(
  services: ProjectServices,
  forge: ForgeSite,
  job: Job,
  number: number,
): Promise<SeenPull> {
  const { mirror } = services;
  const pull = await forge.existing?.read(number);
  if (pull?.state !== "open") return { state: pull?.state ?? "closed" };
  const said = await takeInDiscussion(services, forge, job, number);
  await fetchRepository(services);
  const branches = await mirror.branches();
  const [head, baseTip] = [branches.get(job.branch), branches.get(pull.baseBranch)];
  if (!head || pull.branch !== job.branch) return { state: "closed" };
  const seen = { ...said, head, baseBranch: pull.baseBranch };
  if (!baseTip || baseTip === personsPull(job)?.baseTip || unmergedWork(job)) return seen;
  if (head === job.pull.seenTip && head !== job.base && (await mirror.contains(baseTip, head)))
    return { state: "merged" };
  return (await conflictsWith(mirror, head, baseTip)) ? { ...seen, conflictsWith: baseTip } : seen;
}

async function lookAtPull(
  services: ProjectServices,
  forge: ForgeSite,
  job: Job,
  number: number,
): Promise<SeenPull> {
  if (personsPull(job)) return lookAtPersonsPull(services, forge, job, number);
  const { state, head } = await forge.glance(number);
  if (state !== "open") return { state };
  const said = await takeInDiscussion(services, forge, job, number);
  if (head === job.pull.seenTip) return said;
  // The pull request can lag behind a push of our own. Git does not.
  await fetchRepository(services);
  return { ...said, head: (await services.mirror.branches()).get(job.branch) };
}

async function sight(
  services: ProjectServices,
  forge: ForgeSite,
  job: PinnedJob,
  stamp: string | undefined,
  urged: boolean,
): Promise<SeenPull> {
  const { number, head } = job.pull.opened ?? { number: 0, head: "" };
  const rest = restOf(job) ?? "";
  // A webhook may be about a push to the base, or about a check, and neither changes the pull request's stamp.
  const due = isDue(services, job, job.id, stamp) || (urged && personsPull(job) !== null);
  // Asked first, since one that has just been merged is out of the queue too.
  const queued = rest === "merge_queue" ? await forge.isQueued?.(number) : undefined;
  const pull = due || queued === false ? await lookAtPull(services, forge, job, number) : {};
  const wanted =
    job.activity.sleep?.cause === "ci" || (due && isBeforeMerge(rest)) || (urged && rest === "ci");
  const checks = wanted && !pull.state ? await readChecks({ ci: services.ci, job }, head, true) : undefined;
  if (due && !pull.state) await showQuestion(services, forge, job, number);
  if (due) noteLook(job.id, stamp);
  return { ...pull, checks, queued };
}

/** The list could be read, so this is one pull request's trouble, and holds up no other. */
async function troubleWith(services: ProjectServices, job: Job, error: unknown): Promise<null> {
  if (!(error instanceof Refusal) || error.hints.retryAt) throw error;
  await showProgress(
    services.db,
    job,
    `Its pull request cannot be read. ${await problemText(services, error)}`,
  );
  return null;
}

/** Takes in comments, and wakes the jobs whose pull requests have news. `urged` says that a webhook or a person asked for the reading. */
export async function watchPulls(
  services: ProjectServices,
  forge: ForgeSite,
  urged: boolean,
  evenIfIdle: boolean,
): Promise<void> {
  const { db, project } = services;
  const live = await liveJobs(db, project.name);
  const watched = live
    .filter(isPinned)
    .filter(({ pull, merged, ending }) => pull.opened && !merged && !ending);
  if (watched.length === 0 && !evenIfIdle && !live.some(isStranded)) return;
  const stamps = await forge.recentPulls();
  for (const job of watched) {
    const number = job.pull.opened?.number ?? 0;
    if (job.slot || restOf(job) === null) {
      await listen(services, forge, job, number, stamps.get(number));
      continue;
    }
    const seen = await sight(services, forge, job, stamps.get(number), urged).catch((error) =>
      troubleWith(services, job, error),
    );
    if (!seen) continue;
    const news = newsFor(job, seen);
    if (news) {
      // If the job does not take it now, the next poll has to find it again.
      looks.delete(job.id);
      await recordUnlessAnswered(db, job.id, ({ seq }) =>
        seq === job.seq ? { type: "noticed", ...news } : null,
      );
    } else if (seen.checks || seen.approvedBy) {
      const watching = job.activity.sleep?.cause === "ci" && seen.checks?.state === "pending";
      await showProgress(db, job, watching ? `So far, ${seen.checks?.message}.` : null);
    }
  }
}
