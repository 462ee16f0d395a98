import type { GateRun } from "../../core/contracts/jobs/evidence.ts";
import { isPinned, type Job } from "../../core/contracts/jobs/job.ts";
import type { Project } from "../../core/contracts/projects/project.ts";
import type { Delivery } from "../../core/contracts/releases/production.ts";
import type { CardDetail, JobDetail, JobView } from "../../core/contracts/views.ts";
import { isRed } from "../../core/lifecycle/gate-runs.ts";
import { whyNotTakeable } from "../../core/lifecycle/takeover.ts";
import { covers } from "../../core/policy/boxes/hosts.ts";
import { failedNames } from "../../core/policy/gates/test-reports.ts";
import { evidenceOf, gateRemarks, mergeConditions } from "../../core/policy/merging/conditions.ts";
import { describeFindings } from "../../core/policy/pages/findings.ts";
import { chainOf } from "../../core/policy/releases/chain.ts";
import { isWithdrawn, releaseNow } from "../../core/policy/releases/delivery.ts";
import { shownNotes } from "../../core/policy/releases/notes.ts";
import { readCard } from "../../db/board/cards.ts";
import { ticketVersion } from "../../db/board/ticket-version.ts";
import type { Db } from "../../db/connect.ts";
import { jobsWithDiff, promptKeys } from "../../db/jobs/artifacts.ts";
import { readBlockedHosts } from "../../db/jobs/blocked-hosts.ts";
import { readJournal } from "../../db/jobs/journal.ts";
import { jobsOfCard } from "../../db/jobs/lists.ts";
import { runOf } from "../../db/jobs/runs.ts";
import { findPullRequest } from "../../db/providers/pull-requests.ts";
import { cardWithJob, jobView } from "./card.ts";
import { historyOf } from "./history.ts";
import { stepsOf } from "./steps.ts";

function gateView({ name, blocking, status, key, detail, tests }: GateRun): JobDetail["gates"][number] {
  const passed = status === "passed";
  return {
    name,
    blocking,
    passed,
    key,
    ...(!passed && { why: detail.split("\n")[0]?.replace(/^it/, "It") }),
    ...(tests && { testsRan: tests.ran, failedTests: failedNames(tests) }),
  };
}

function evidence(
  job: Job,
): Pick<JobDetail, "gates" | "gateRemarks" | "previewCheck" | "review" | "conditions"> {
  if (!isPinned(job)) return { gates: [], gateRemarks: [], previewCheck: null, review: null, conditions: [] };
  const { validation, preview, review } = evidenceOf(job);
  const verdict = review?.verdict;
  const judged = job.ticket.criteria.map((text, index) => ({
    text,
    passed: false,
    reason: "",
    ...verdict?.criteria[index],
  }));
  return {
    gates: [
      ...(validation?.gates ?? []).map(gateView),
      ...(validation?.withBaseTests ?? [])
        .filter(isRed)
        .map((run) =>
          gateView({ ...run, name: `${run.name}, with ${job.baseBranch}'s tests`, blocking: false }),
        ),
    ],
    gateRemarks: gateRemarks(job),
    previewCheck: preview?.findings
      ? { ...preview.findings, summary: describeFindings(preview.findings) }
      : null,
    review: review && {
      verdict: verdict?.verdict ?? "none",
      summary: verdict?.summary ?? "",
      criteria: verdict ? judged : [],
      findings: verdict?.findings ?? [],
    },
    conditions: job.stage === "merge" && !job.ending ? mergeConditions(job) : [],
  };
}

/** Inngest names a run with a ULID. A job that ran in the worker's own process has a UUID, and no page. */
async function runUrlOf(db: Db, job: Job, dashboardUrl: string): Promise<string | null> {
  const run = await runOf(db, job.id);
  return run && /^[0-9A-Z]{26}$/.test(run) ? `${dashboardUrl}/run?runID=${run}` : null;
}

async function jobDetail(
  db: Db,
  project: Project,
  job: Job,
  view: JobView,
  delivery: Delivery | null,
  dashboardUrl?: string,
): Promise<JobDetail> {
  const { pin, base, baseBranch, merged } = job;
  const [pull, change] = [job.pull.opened, job.change.inspected];
  const [facts, localPull, blocked, runUrl, prompts] = await Promise.all([
    readJournal(db, job.id),
    findPullRequest(db, job.project, job.branch),
    project.network === "open" ? [] : readBlockedHosts(db, job.id),
    dashboardUrl ? runUrlOf(db, job, dashboardUrl) : null,
    promptKeys(db, job.id),
  ]);
  const journal = facts.filter(({ seq }) => seq <= job.seq);
  const urlOf = (name: string): string | null =>
    (name.startsWith("workflow ") ? pin?.manifest.post_merge_deploy : pin?.manifest.environments[name])
      ?.url ?? null;
  // What the job once saw no longer holds for production.
  const production = pin && chainOf(pin.manifest).production;
  const reached = job.promotion.reached.filter(({ name }) => !isWithdrawn(delivery) || name !== production);
  return {
    ...view,
    ...evidence(job),
    ...historyOf(journal),
    baseBranch,
    base,
    branch: job.branch,
    turns: job.spend.turns,
    warnings: pin?.warnings ?? [],
    blockedHosts: blocked.filter((host) => !covers(project.hosts, host)),
    plan: job.assignment.plan,
    criteria: job.ticket.criteria,
    split: job.ticket.childCards.length > 0 ? null : job.ticket.children,
    report: job.change.report,
    takenBy: job.ending ? null : (job.takeover?.person ?? null),
    takeable: !job.takeover && whyNotTakeable(job) === null,
    steps: stepsOf(journal, prompts),
    change: change && { commit: change.commit, files: change.files, lines: change.lines },
    pullRequest: pull && { number: pull.number, url: pull.url, body: localPull?.body ?? null },
    merged,
    environments: reached.map((it) => ({ ...it, url: urlOf(it.name) })),
    releaseNotes: view.wait ? shownNotes(job, journal) : null,
    release: releaseNow(job, delivery),
    children: job.ticket.childCards,
    runUrl,
  };
}

export async function cardDetail(
  db: Db,
  project: Project,
  id: number,
  dashboardUrl?: string,
): Promise<CardDetail> {
  const { card, job } = await cardWithJob(db, project, id);
  const [ticket, all] = await Promise.all([readCard(db, project.name, id), jobsOfCard(db, project.name, id)]);
  const earlier = all.filter((other) => other.id !== job?.id && other.activity.outcome);
  const withDiff = await jobsWithDiff(
    db,
    earlier.map(({ id }) => id),
  );
  return {
    ...card,
    body: ticket.body,
    version: ticketVersion(ticket),
    job: job && card.job && (await jobDetail(db, project, job, card.job, card.delivery, dashboardUrl)),
    earlierJobs: earlier.map((other) => ({ ...jobView(other), hasDiff: withDiff.has(other.id) })),
  };
}
