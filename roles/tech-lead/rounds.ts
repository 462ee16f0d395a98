import type { PanelServices } from "../../actions/action.ts";
import { techLeadPath } from "../../core/formats/links.ts";
import { dayOf } from "../../core/policy/spending/allowance.ts";
import { jobsChangedSince, waitingJobs } from "../../db/jobs/lists.ts";
import { dropReports, fileReport, readReports } from "../../db/notices/reports.ts";
import { listProjects } from "../../db/projects/projects.ts";
import { DAY_MS, findingsOf, SPEND_DAYS } from "./findings.ts";

const PREFIX = "round ";

/** Reports what is new, and takes down what no longer holds. Gives the number of findings. */
export async function makeRound({
  db,
  metricsSink,
  publicUrl,
}: Pick<PanelServices, "db" | "metricsSink" | "publicUrl">): Promise<number> {
  const now = Date.now();
  const day = dayOf(now);
  const [waiting, recent, standing] = await Promise.all([
    waitingJobs(db),
    jobsChangedSince(db, now - DAY_MS),
    readReports(db),
  ]);
  // An add-on's sink that is down must not hide the other findings.
  const totals = await metricsSink
    .totals({ by: ["project", "day"], from: dayOf(now - SPEND_DAYS * DAY_MS) })
    .catch(() => null);
  let found = 0;
  for (const { name } of await listProjects(db)) {
    const ours = ({ project }: { project?: string | null }): boolean => project === name;
    const days = totals?.filter(({ group, knownCostUsd }) => ours(group) && knownCostUsd > 0) ?? [];
    const spend = {
      day,
      todayUsd: days.find(({ group }) => group.day === day)?.knownCostUsd ?? 0,
      estimated: days.some(({ estimated }) => estimated),
      earlierUsd: days.filter(({ group }) => group.day !== day).map(({ knownCostUsd }) => knownCostUsd),
    };
    const findings = findingsOf({
      now,
      spend,
      standing: standing.filter(ours).map(({ key }) => key.replace(PREFIX, "")),
      waiting: waiting.filter(ours),
      recent: recent.filter(ours),
    });
    const keys = findings.map(({ key }) => PREFIX + key);
    for (const finding of findings)
      await fileReport(db, publicUrl, {
        ...finding,
        key: PREFIX + finding.key,
        project: name,
        path: techLeadPath(name),
      });
    const past = standing
      .filter(ours)
      .map(({ key }) => key)
      .filter(
        (key) =>
          key.startsWith(PREFIX) && !keys.includes(key) && (totals || !key.startsWith(`${PREFIX}spend`)),
      );
    if (past.length > 0) await dropReports(db, name, past);
    found += findings.length;
  }
  return found;
}
