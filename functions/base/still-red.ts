import { short } from "../../core/contracts/card.ts";
import { cardPath } from "../../core/formats/links.ts";
import { lastReading } from "../../db/base/readings.ts";
import { jobsOfCard } from "../../db/jobs/lists.ts";
import { dropReports, fileReport, reportStands } from "../../db/notices/reports.ts";
import type { ProjectServices } from "../services.ts";

const KEY = "base still red";

/** A spell gets one card. If its merge has not helped, the factory does no more about it, so people have to hear of it. */
export async function reportStillRed({ db, mirror, project, publicUrl }: ProjectServices): Promise<void> {
  const ci = project.fixRedBase ? (await lastReading(db, project.name)).ci : null;
  const { card, commit } = ci?.spell ?? {};
  const fix = card ? (await jobsOfCard(db, project.name, card)).find(({ merged }) => merged)?.head : null;
  if (!ci || !card || !commit || !fix) return dropReports(db, project.name, [KEY]);
  if (await reportStands(db, project.name, KEY)) return;
  if ((await mirror.resolve([fix, commit])).size < new Set([fix, commit]).size) return;
  if (!(await mirror.contains(commit, fix))) return;
  await fileReport(db, publicUrl, {
    project: project.name,
    key: KEY,
    title: `CI on ${ci.branch} is still red after card ${card} was merged`,
    message: `It failed on ${short(commit)}, which has that card's change. No other card is filed until ${ci.branch} has been green. Fix it by hand, or create a card that says what to try.`,
    path: cardPath(project.name, card),
  });
}
