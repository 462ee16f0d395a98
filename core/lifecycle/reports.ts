import type { PassTask } from "../contracts/jobs/effect.ts";
import type { Job } from "../contracts/jobs/job.ts";
import type { Report } from "../contracts/jobs/verdicts.ts";
import { MOST_CAVEATS } from "../formats/report.ts";

const UPDATES = 5;

/** Adds a pass's report to what the agent has said of the change. */
export function takeReport(job: Job, { role }: PassTask, { title, summary, caveats }: Report): void {
  const before = job.change.report ?? { title: null, summary: "", updates: [], caveats: [] };
  // A repair knows little of the change as a whole. So a caveat goes only where a person looks at the result anyway.
  const withdraws = role === "adjust" && caveats !== null && job.pull.adjustedBy !== null;
  const all = [...new Set([...(withdraws ? [] : before.caveats), ...(caveats ?? [])])].slice(0, MOST_CAVEATS);
  if (all.some((caveat) => !before.caveats.includes(caveat))) job.pull.approval = null;
  const leads = role === "implement" || before.summary === "";
  job.change.report = {
    title: (leads || role === "adjust" ? title : null) ?? before.title,
    summary: (leads && summary) || before.summary,
    updates: leads || !summary ? before.updates : [...before.updates, summary].slice(-UPDATES),
    caveats: all,
  };
}
