import { z } from "zod";
import { isWorkflow, type Run, statusesOf } from "../github-style/ci.ts";
import { jobLog, textAt } from "../github-style/log-tail.ts";
import { nullOn } from "../github-style/refusals.ts";
import { deadlineFor, type Rest } from "../github-style/rest.ts";
import { text, time } from "../github-style/shapes.ts";

const RUNS = 5;

const taskShape = z.object({
  name: z.string(),
  run_number: z.int(),
  workflow_id: z.string(),
  head_sha: z.string(),
  head_branch: z.string(),
  event: z.string(),
  status: z.string(),
  url: z.string(),
  updated_at: time,
});
type PassTask = z.infer<typeof taskShape>;

/** Forgejo's jobs may have no page, and only its runs have `index_in_repo`. */
const pageShape = z.object({ id: z.number(), html_url: text, index_in_repo: z.number().optional() });
type Page = z.infer<typeof pageShape>;

/**
 * A job's page, from the repository's name on. Its numbers are ids from Gitea 1.26 on. Before that, and on Forgejo, they
 * are the run's number and the job's position in it.
 */
const JOB_PAGE = /(\/([^/]+\/[^/]+)(\/actions\/runs\/(\d+))\/jobs\/(\d+))(?:\/attempt\/\d+)?$/;

/** Forgejo lists a run's jobs from version 16 on: all at once, as a bare array, in the order of their positions. */
async function jobIn(rest: Rest, run: Page, page: string, position: number): Promise<Page | undefined> {
  const path = `/actions/runs/${run.id}/jobs`;
  if (run.index_in_repo !== undefined)
    return (await rest.get(path, pageShape.array()).catch(nullOn(403, 404)))?.[position];
  const jobs = await rest.list(path, pageShape, {}, "jobs").catch(nullOn(404));
  return jobs?.find(({ html_url }) => html_url.endsWith(page));
}

/** A public repository shows a log to anybody. On Forgejo it is below the attempt that the page redirects to. */
async function publicLog({ api }: Rest, page: string): Promise<string | null> {
  const url = api.place.server + page;
  const reply = await fetch(url, { redirect: "manual", signal: deadlineFor(api) }).catch(() => null);
  await reply?.body?.cancel();
  const [attempt = ""] = /\/attempt\/\d+$/.exec(reply?.headers.get("location") ?? "") ?? [];
  return textAt(`${url}${attempt}/logs`);
}

/** The log of the job that a status links to. Undefined if the link is to something else. */
export async function actionsLog(rest: Rest, link: string): Promise<string | null | undefined> {
  const [, page = "", slug, runPage = "", run_number, last] = JOB_PAGE.exec(link) ?? [];
  const { place, fullPage } = rest.api;
  if (slug?.toLowerCase() !== place.slug.toLowerCase()) return undefined;
  const byId = await rest.get(`/actions/jobs/${last}`, pageShape).catch(nullOn(400, 404, 500));
  if (byId?.html_url.endsWith(page)) return jobLog(rest, byId.id);

  // Gitea 1.25 lists runs only for the repository's owner. Only Forgejo can search for a run's number.
  const shape = z.object({ workflow_runs: z.array(pageShape).catch([]) });
  const runs = await rest.get("/actions/runs", shape, { ...fullPage, run_number }).catch(nullOn(403, 404));
  const run = runs?.workflow_runs.find(({ html_url }) => html_url.endsWith(runPage));
  const job = run && (await jobIn(rest, run, page, Number(last)));
  return (job && (await jobLog(rest, job.id))) ?? publicLog(rest, page);
}

async function runOf(rest: Rest, newest: PassTask, tasks: PassTask[]): Promise<Run> {
  // A job that was run again has several tasks.
  const latest = tasks.filter((task) => tasks.find(({ name }) => name === task.name) === task);
  const page = `${new URL(newest.url).pathname}/`;
  // A job that waits for another has no task yet, only a status.
  const waiting = (await statusesOf(rest, newest.head_sha)).some(
    ({ log, state }) => state === "pending" && log?.includes(page),
  );
  const green = !waiting && latest.every(({ status }) => status === "success" || status === "skipped");
  const conclusion = latest.some(({ status }) => status === "failure") ? "failure" : green ? "success" : "";
  return { ...newest, conclusion, at: Math.max(...latest.map(({ updated_at }) => updated_at)) };
}

/** A workflow's latest runs, put together from the one list that every version shows to every reader. */
export async function actionsRuns(rest: Rest, workflow: string, branch?: string): Promise<Run[]> {
  const shape = z.object({ workflow_runs: z.array(taskShape).nullable() });
  const listed = await rest
    .get("/actions/tasks", shape, { ...rest.api.fullPage, page: 1 })
    .catch(nullOn(404));
  const tasks = (listed?.workflow_runs ?? []).filter(
    ({ workflow_id, head_branch }) =>
      isWorkflow(workflow, { path: workflow_id }) && head_branch === (branch ?? head_branch),
  );
  const runs: Run[] = [];
  for (const number of [...new Set(tasks.map(({ run_number }) => run_number))].slice(0, RUNS)) {
    const own = tasks.filter(({ run_number }) => run_number === number);
    if (own[0]) runs.push(await runOf(rest, own[0], own));
  }
  return runs;
}
