import { and, eq, isNotNull } from "drizzle-orm";
import { cardUrl, releasesPath } from "../../core/formats/links.ts";
import { spendText } from "../../core/formats/spend.ts";
import { clipped } from "../../core/formats/text.ts";
import { memberFor } from "../../core/policy/board/audience.ts";
import type { Summary, SummaryLine, SummaryList } from "../../core/ports/channel.ts";
import type { Db } from "../connect.ts";
import { mergedSince, spentSince, stoppedSince } from "../overview/digest.ts";
import { withReferences } from "../providers/issues.ts";
import { releasesSince } from "../releases/releases.ts";
import { work } from "../work/tables.ts";
import { readTeam } from "./audience.ts";
import { readNotices } from "./notices.ts";
import { readReports } from "./reports.ts";
import { recipients } from "./tables.ts";

const LISTED = 20;
const DETAIL_LENGTH = 200;

type Progress = NonNullable<typeof recipients.$inferSelect.summary>;

const firstLine = (text = ""): string | null =>
  clipped(text.trim().split("\n")[0] ?? "", DETAIL_LENGTH) || null;

const listOf = <Line>(lines: Line[], count = lines.length): SummaryList<Line> => ({
  count,
  lines: lines.slice(0, LISTED),
});

/** Null if there is nothing to say. */
export async function readSummary(
  db: Db,
  publicUrl: string,
  period: Pick<Summary, "since" | "until" | "date">,
): Promise<Summary | null> {
  const since = new Date(period.since);
  const [team, reports, { waits }, stopped, merged, releases, spent] = await Promise.all([
    readTeam(db),
    readReports(db),
    readNotices(db),
    stoppedSince(db, since, LISTED),
    mergedSince(db, since, LISTED),
    releasesSince(db, period.since),
    spentSince(db, since),
  ]);
  const ofCard = (it: {
    project: string;
    card: number;
    title: string;
    message?: string;
    reference?: string;
  }): SummaryLine => ({
    project: it.project,
    card: it.card,
    issue: it.reference,
    title: it.title,
    detail: firstLine(it.message),
    url: cardUrl(publicUrl, it.project, it.card),
  });
  const ofProject = (project: string, title: string, detail?: string): SummaryLine => ({
    project,
    card: null,
    title,
    detail: firstLine(detail),
    url: publicUrl + releasesPath(project),
  });
  const lists = {
    red: listOf(reports.filter((it) => it.urgent).map((it) => ofProject(it.project, it.title, it.message))),
    waiting: listOf(
      (await withReferences(db, waits)).map((it) => ({
        ...ofCard(it),
        owner: memberFor(team, it.owner)?.login ?? null,
      })),
    ),
    failed: listOf((await withReferences(db, stopped.latest)).map(ofCard), stopped.count),
    merged: listOf((await withReferences(db, merged.latest)).map(ofCard), merged.count),
    released: listOf(releases.map((it) => ofProject(it.project, it.tag, it.rollback ? "A rollback" : ""))),
  };
  const spentNothing = spent.knownCostUsd === 0 && spent.complete;
  if (spentNothing && Object.values(lists).every(({ count }) => count === 0)) return null;
  const cost = { ...spent, text: spendText([spent], (usd) => `$${usd.toFixed(2)}`) };
  return { ...period, url: publicUrl, ...lists, cost };
}

/** Holds the notifier's row until the transaction ends. Null before its first summary is planned. */
export async function lockProgress(tx: Db, name: string): Promise<Progress | null> {
  const [row] = await tx.select().from(recipients).where(eq(recipients.name, name)).for("no key update");
  return row?.summary ?? null;
}

export async function saveProgress(tx: Db, name: string, summary: Progress): Promise<void> {
  await tx.update(recipients).set({ summary }).where(eq(recipients.name, name));
}

export const summaryProblems = (db: Db): Promise<{ name: string; problem: string | null }[]> =>
  db
    .select({ name: work.key, problem: work.problem })
    .from(work)
    .where(and(eq(work.kind, "summary"), isNotNull(work.problem)))
    .orderBy(work.key);
