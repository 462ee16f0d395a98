import picomatch from "picomatch";
import { z } from "zod";
import { forgePlace } from "../../core/formats/repository-address.ts";
import { anyCheck, type Expectation } from "../../core/policy/checks.ts";
import type { Ci } from "../../core/ports/ci.ts";
import { connectGitea } from "../hosts/gitea.ts";
import { nullOn } from "../hosts/refusals.ts";
import { part } from "../hosts/rest.ts";
import { repositoryShape, text, time } from "../hosts/shapes.ts";
import type { ProjectContext } from "../registry.ts";
import { hostedCi, isWorkflow, statusesOf } from "./hosted.ts";
import { jobLog } from "./log-tail.ts";

const branchShape = z.object({
  enable_status_check: z.boolean(),
  status_check_contexts: z.array(z.string()).nullable(),
});
const runShape = z.object({
  id: z.number(),
  run_number: z.int(),
  path: z.string(),
  head_sha: z.string(),
  event: z.string(),
  conclusion: text,
  started_at: time,
  completed_at: time,
});

/** A required name is a pattern, in which `*` crosses `/` and round brackets are just text. */
function expectationOf(name: string): Expectation {
  const flat = (words: string): string => words.replaceAll("/", "\u2215");
  const fits = picomatch(flat(name).replace(/[()|+!@]/g, "\\$&") || "*", {
    dot: true,
    noextglob: true,
    nonegate: true,
  });
  return { name, matches: (check) => check.name === name || fits(flat(check.name)) };
}

export function giteaCi(context: ProjectContext): Ci {
  const { rest } = connectGitea(context, forgePlace(context.project, "gitea"));

  /** Gitea has this list from 1.25 on. Forgejo's is of another shape, and reads as empty. */
  async function recentRuns(): Promise<z.infer<typeof runShape>[]> {
    const shape = z.object({ workflow_runs: z.array(runShape.nullable().catch(null)).nullable() });
    const reply = await rest.get("/actions/runs", shape, rest.host.fullPage).catch(nullOn(404));
    return reply?.workflow_runs?.filter((run) => run !== null) ?? [];
  }

  return hostedCi(context, rest, {
    workflowFolders: async () =>
      (await rest.get("", repositoryShape)).has_actions
        ? [".forgejo/workflows", ".gitea/workflows", ".github/workflows"]
        : [],

    async report(commit, baseBranch) {
      const { enable_status_check, status_check_contexts } = await rest.get(
        `/branches/${part(baseBranch)}`,
        branchShape,
      );
      const patterns = (status_check_contexts ?? []).map(expectationOf);
      const required = !enable_status_check ? [] : patterns.length > 0 ? patterns : [anyCheck];
      return { checks: await statusesOf(rest, commit), required, underWay: [] };
    },

    // The status of a job of Actions links to its page, by the run's number and the job's place in the run.
    async log(link) {
      const [, slug, number, index] = /\/([^/]+\/[^/]+)\/actions\/runs\/(\d+)\/jobs\/(\d+)$/.exec(link) ?? [];
      if (slug?.toLowerCase() !== rest.host.place.slug.toLowerCase()) return undefined;
      const run = (await recentRuns()).find(({ run_number }) => run_number === Number(number));
      const jobs = run
        ? await rest.list(`/actions/runs/${run.id}/jobs`, z.object({ id: z.number() }), {}, "jobs")
        : [];
      const job = jobs.sort((a, b) => a.id - b.id)[Number(index)];
      return job ? jobLog(rest, job.id) : null;
    },

    runs: async (wanted) =>
      (await recentRuns())
        .filter(({ path }) => isWorkflow(wanted, { path: path.replace(/@.*/, "") }))
        .map((run) => ({ ...run, at: Math.max(run.started_at, run.completed_at) })),
  });
}
