import type { Release } from "../../core/contracts/evidence.ts";

import { inert } from "../../core/formats/text.ts";
import { awaitsRelease } from "../../core/lifecycle/news.ts";
import { markDelivered } from "../../db/issues.ts";
import { undeliveredJobs } from "../../db/jobs.ts";
import { recordUnlessAnswered } from "../../db/journal.ts";
import type { Context } from "./handler.ts";

// A release ships everything that its commit contains, whichever card was approved.

async function contained(
  { db, mirror, job: own }: Context,
  commit: string,
): ReturnType<typeof undeliveredJobs> {
  const others = (await undeliveredJobs(db, own.project)).filter(({ job }) => job.id !== own.id);
  const known = await mirror.resolve(others.map(({ job }) => job.head ?? ""));
  const found = [];
  for (const other of others) {
    const head = known.get(other.job.head ?? "");
    if (head && (await mirror.contains(commit, head))) found.push(other);
  }
  return found;
}

const warnings: Partial<Record<string, string>> = {
  skipped: " (its own release was rejected or skipped)",
  stopped: " (its job was stopped)",
  discarded: " (it was rolled back, or is to be reverted)",
};

/** The other cards that `commit` has and the latest release lacks, as lines for the approver. */
export async function carriedCards(
  context: Context,
  commit: string,
  latest: Release | undefined,
): Promise<string[]> {
  const lines: string[] = [];
  for (const { job, title, reverted } of await contained(context, commit)) {
    if (latest && (await context.mirror.contains(latest.commit, job.head ?? ""))) continue;
    lines.push(
      `#${job.card} ${inert(title).slice(0, 100)}${reverted ? " (a later card reverts it)" : (warnings[job.outcome ?? ""] ?? "")}`,
    );
  }
  return lines;
}

/** Tells the cards that wait for a release that they have one. */
export async function tellCarried(context: Context, { tag, commit }: Release): Promise<void> {
  for (const { job } of await contained(context, commit)) {
    await recordUnlessAnswered(context.db, job.id, (now) =>
      awaitsRelease(now) ? { type: "carried", release: { tag, commit } } : null,
    );
  }
}

/** Production runs the release. That also delivers cards whose jobs had given up on one. */
export async function deliverCarried(context: Context, release: Release): Promise<void> {
  await tellCarried(context, release);
  for (const { job, reverted } of await contained(context, release.commit)) {
    if (!reverted && (job.outcome === "skipped" || job.outcome === "stopped"))
      await markDelivered(context.db, job.project, job.card, `It reached production with ${release.tag}.`);
  }
}
