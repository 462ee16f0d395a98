import { Failure, found, newestBy } from "./common.ts";
import { shaped } from "./description.ts";
import { userView } from "./people.ts";

const byId = (records, id) => found(records.find((it) => it.id === Number(id)));

/** A filter that the request left out matches everything. */
const newestMatching = (records, filters) =>
  records
    .filter((it) => Object.entries(filters).every(([key, value]) => !value || it[key] === value))
    .reverse();

const progressView = (state) =>
  state === "pending"
    ? { status: "in_progress", conclusion: null }
    : { status: "completed", conclusion: state };

function checkRunView(repo, { id, name, commit, state, summary = null, annotations, log, created_at }) {
  const isJob = log !== undefined;
  const page = isJob ? `${repo.web}/actions/runs/1/job/${id}` : `${repo.web}/runs/${id}`;
  return shaped("check-run", {
    ...{ id, name, head_sha: commit, html_url: page, details_url: page, ...progressView(state) },
    started_at: created_at,
    completed_at: state === "pending" ? null : created_at,
    output: { title: summary && name, summary, annotations_count: annotations.length },
    app: { id: isJob ? 15368 : 1, slug: isJob ? "github-actions" : "other-ci", owner: userView("owner") },
  });
}

const annotationView = ({ line = 1, ...annotation }) =>
  shaped("check-annotation", {
    start_line: line,
    end_line: line,
    annotation_level: "failure",
    ...annotation,
  });

function listRuns(
  { repo, page, query: { head_sha, branch, event, status, exclude_pull_requests: _ } },
  workflow,
) {
  const runs = newestMatching(repo.workflowRuns, { commit: head_sha, branch, event, workflow }).filter(
    (run) => !status || Object.values(progressView(run.state)).includes(status),
  );
  const workflow_runs = page(runs).map(({ workflow, commit, branch, state, ...run }) =>
    shaped("workflow-run", {
      ...run,
      ...progressView(state),
      ...{ name: workflow.name, path: workflow.path, workflow_id: workflow.id, run_attempt: 1 },
      ...{ head_sha: commit, head_branch: branch, repository: repo.document, head_repository: repo.document },
      html_url: `${repo.web}/actions/runs/${run.id}`,
    }),
  );
  return { total_count: runs.length, workflow_runs };
}

export const ciRoutes = {
  "checks/list-for-ref": {
    needs: "checks=read",
    answer({ repo, params: { ref }, page, query: { check_name, filter } }) {
      const commit = repo.bare.resolve(ref);
      if (!commit) throw new Failure(422, `No commit found for SHA: ${ref}`);
      const all = newestMatching(repo.checkRuns, { commit, name: check_name });
      const runs = filter === "all" ? all : newestBy(all.toReversed(), (run) => run.name);
      return { total_count: runs.length, check_runs: page(runs).map((run) => checkRunView(repo, run)) };
    },
  },
  "checks/list-annotations": {
    needs: "checks=read",
    answer: ({ repo, params, page }) =>
      page(byId(repo.checkRuns, params.check_run_id).annotations).map(annotationView),
  },
  "repos/get-combined-status-for-ref": {
    needs: "statuses=read",
    answer({ repo, params, page }) {
      const sha = found(repo.bare.resolve(params.ref), "Ref not found");
      const latest = newestBy(
        repo.statuses.filter(({ commit }) => commit === sha),
        ({ name }) => name.toLowerCase(),
      );
      const has = (...states) => latest.some(({ state }) => states.includes(state));
      return shaped("combined-commit-status", {
        sha,
        state: has("failure", "error") ? "failure" : has("pending") || !latest.length ? "pending" : "success",
        total_count: latest.length,
        repository: repo.document,
        statuses: page(latest).map(({ commit, name, ...status }) =>
          shaped("simple-commit-status", { ...status, context: name }),
        ),
      });
    },
  },
  "actions/download-job-logs-for-workflow-run": {
    needs: "actions=read",
    status: 302,
    answer({ site, repo, params, headers }) {
      const { id, log, created_at } = byId(repo.checkRuns, params.job_id);
      if (log === null) throw new Failure(410, "Gone");
      found(log !== undefined);
      const stamp = created_at.replace("Z", ".0000000Z");
      site.logs.set(`/${id}.txt`, `\uFEFF${log.replace(/(?<=^|\n)(?=.)/gs, `${stamp} `)}`);
      headers.location = `${site.logsUrl}/${id}.txt`;
    },
  },
  "actions/list-repo-workflows": {
    needs: "actions=read",
    answer: ({ repo, page }) => ({
      total_count: repo.workflows.length,
      workflows: page(repo.workflows).map((workflow) => shaped("workflow", workflow)),
    }),
  },
  "actions/list-workflow-runs-for-repo": { needs: "actions=read", answer: (context) => listRuns(context) },
  "actions/list-workflow-runs": {
    needs: "actions=read",
    answer(context) {
      const isNamed = ({ id, path }) => [`${id}`, path.split("/").pop()].includes(context.params.workflow_id);
      return listRuns(context, found(context.repo.workflows.find(isNamed)));
    },
  },
  "repos/list-deployments": {
    needs: "deployments=read",
    answer: ({ repo, page, query: { environment, sha } }) =>
      page(newestMatching(repo.deployments, { environment, sha })).map(({ statuses, ...deployment }) =>
        shaped("deployment", { ...deployment, ref: deployment.sha, task: "deploy", payload: {} }),
      ),
  },
  "repos/list-deployment-statuses": {
    needs: "deployments=read",
    answer({ repo, params, page }) {
      const { statuses, environment } = byId(repo.deployments, params.deployment_id);
      return page(statuses.toReversed()).map((status) =>
        shaped("deployment-status", { ...status, environment }),
      );
    },
  },
};
