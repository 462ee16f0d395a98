import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { createBare } from "../github/git.ts";
import { createRepository } from "../repository.ts";
import { add, DEVELOPER, row } from "./common.ts";
import { addNote, editNote, open, record, relabel, update } from "./issuables.ts";
import { issueOf } from "./issue-routes.ts";
import { land, noticePushes, openRequest, requestOf, review, updateRequest } from "./merge-requests.ts";
import { addPipeline, postStatus } from "./pipelines.ts";
import { createRelease, releasesOf, releaseView } from "./project-routes.ts";

/** The suites that run on every host name an issue or a merge request by its number alone. */
const subjectOf = (repo, number) => repo.requests.find(({ iid }) => iid === number) ?? issueOf(repo, number);

const asChange = ({ title, body, state }) => ({
  title,
  description: body,
  state_event: { closed: "close", open: "reopen" }[state],
});
const stateOf = ({ state }) => (state === "opened" ? "open" : state);

const issueActs = (repo) => ({
  openIssue({ title, body, labels = [], ...more }, who = "owner") {
    const issue = open(repo, repo.issues, { title, description: body }, who, more);
    for (const name of labels) relabel(repo, issue, "add", name, who);
    return issue.iid;
  },
  editIssue: (number, change, who = "owner") =>
    void update(repo, subjectOf(repo, number), asChange(change), who),
  label: (number, name, who = "owner") => relabel(repo, subjectOf(repo, number), "add", name, who),
  unlabel: (number, name, who = "owner") => relabel(repo, subjectOf(repo, number), "remove", name, who),
  comment: (number, body, who = "owner", more = {}) =>
    addNote(repo, subjectOf(repo, number), body, who, more).id,
  /** `/add_email`. Its record is in the language of whoever typed it. */
  addEmail(number, address, words) {
    const on = Object.assign(subjectOf(repo, number), { participant: address });
    record(repo, on, words.replace("%s", address), "member");
  },
  comments: (number) =>
    subjectOf(repo, number)
      .notes.filter(({ system, position }) => !system && !position)
      .map(({ id, author, body }) => ({ id, author, body })),
  editComment(number, id, body) {
    const on = subjectOf(repo, number);
    editNote(
      repo,
      on,
      on.notes.find((it) => it.id === id),
      body,
    );
  },
  issue(number) {
    const { title, description, labels, state } = subjectOf(repo, number);
    return { title, body: description ?? "", state: stateOf({ state }), labels: [...labels] };
  },
  deleteIssue: (number) => void Object.assign(issueOf(repo, number), { deleted: true }),
  /** `type` is GitLab's `link_type`. The other issue is of the project with this slug. */
  link(number, type, other, slug = repo.slug) {
    const [issue, project] = [issueOf(repo, number), repo.site.repositories.find((it) => it.slug === slug)];
    issue.links = [...(issue.links ?? []), { type, project, issue: issueOf(project, other) }];
    record(repo, issue, `marked this issue as related to #${other}`, "owner");
  },
  /** Gives the link that GitLab puts into a text. */
  upload(name, content) {
    const secret = randomBytes(16).toString("hex");
    repo.uploads.set(`${secret}/${name}`, content);
    return `/uploads/${secret}/${name}`;
  },
  /** The quick actions, mentions of everybody, emails to outsiders and closing patterns that have taken effect. */
  acted: () => repo.acted,
});

const requestActs = (repo) => ({
  openPull: ({ branch, base = "main", title = "A person's change", body, fork, ...more }, who = "owner") =>
    Object.assign(
      openRequest(
        repo,
        {
          source_branch: branch,
          target_branch: base,
          title,
          description: body,
          fork,
          remove_source_branch: false,
        },
        who,
      ),
      more,
    ).iid,
  /** The fake has no second project, so the fork's branch lies in this one. */
  openFork: (pull, who) => requestActs(repo).openPull({ ...pull, fork: true }, who),
  resolveThread(number, body) {
    requestOf(repo, number).notes.find((it) => it.body === body).resolved = true;
  },
  pulls: () =>
    repo.requests.map((it) => ({
      ...{ number: it.iid, title: it.title, body: it.description ?? "", state: stateOf(it) },
      ...{ branch: it.source, base: it.target, head: it.sha, reviewers: [...it.reviewers.keys()] },
    })),
  editPull: (number, fields, who = "owner") => void updateRequest(repo, requestOf(repo, number), fields, who),
  review: (number, given, who = "owner") => review(repo, requestOf(repo, number), given, who),
  lineComments: (number) =>
    requestOf(repo, number)
      .notes.filter(({ position }) => position)
      .map(({ id, body, position, replyTo }) => ({
        id,
        body,
        path: position.new_path,
        line: position.new_line,
        replyTo,
      })),
  /** As "Re-request a review" does. */
  dismissReview(number) {
    const request = requestOf(repo, number);
    for (const login of request.reviewers.keys()) request.reviewers.set(login, "unreviewed");
    record(repo, request, "requested review", "owner");
  },
  mergePull: (number, method = "merge") =>
    land(repo, Object.assign(requestOf(repo, number), { squash: method === "squash" })),
  closePull: (number, who = "owner") =>
    void update(repo, requestOf(repo, number), { state_event: "close" }, who),
  retarget: (number, target_branch) =>
    void updateRequest(repo, requestOf(repo, number), { target_branch }, "owner"),
  runQueue() {
    for (const request of repo.train.filter(({ state }) => state === "opened")) land(repo, request);
  },
});

const settingActs = (repo) => ({
  /** GitLab requires no check by its name, only a pipeline that succeeds. `merge` is the least role that may. */
  protect({ branch = "main", checks = [], approvals = 0, merge = DEVELOPER } = {}) {
    repo.protection = { branch, approvals, merge };
    repo.settings.only_allow_merge_if_pipeline_succeeds = checks.length > 0;
  },
  allowMerges(methods) {
    repo.settings.merge_method = methods.includes("merge") ? "merge" : "ff";
    repo.settings.squash_option = !methods.includes("squash")
      ? "never"
      : methods.length > 1
        ? "default_off"
        : "always";
  },
  settings: (settings) => void Object.assign(repo.settings, settings),
  pushRules: (pushRules) => void Object.assign(repo, { pushRules }),
  refuseMerges: (hookSays) => void Object.assign(repo, { hookSays }),
});

const ciActs = (repo) => ({
  status: (sha, name, state, { url } = {}) =>
    postStatus(repo, sha, { name, url, status: { failure: "failed", error: "failed" }[state] ?? state }),
  pipeline: (fields) => addPipeline(repo, fields).id,
  /** Runs one of a pipeline's jobs again. */
  retry: (pipeline, name, status) =>
    void add(repo, repo.pipelines.find(({ id }) => id === pipeline).jobs, {
      name,
      status,
      allow_failure: false,
    }),
  /** A pipeline on a trial merge of a merge request as it is now. */
  mergedResults(number, jobs) {
    const { sha: sourceSha, target } = requestOf(repo, number);
    const sha = repo.bare.merge(repo.branches.get(target), sourceSha, "Trial merge");
    addPipeline(repo, {
      sha,
      sourceSha,
      jobs,
      ref: `refs/merge-requests/${number}/merge`,
      source: "merge_request_event",
    });
  },
  deployment: (environment, sha, status, job) =>
    void add(repo, repo.deployments, { environment, sha, status, job }),
  createRelease: ({ body, ...fields }) => createRelease(repo, { description: body, ...fields }).id,
  releases: () =>
    releasesOf(repo).map((it) => ({
      ...it,
      body: it.description,
      html_url: releaseView(repo, it)._links.self,
    })),
  latestRelease: () => releasesOf(repo)[0]?.tag_name,
});

/** Makes a project in a subgroup, and gives people's handle on it. Nothing done with that is a request. */
export function hostRepository(site, name, files) {
  const slug = `owner/team/${name}`;
  const bare = createBare(join(site.folder, `${name}.git`));
  const clone = createRepository(join(site.folder, "clones", name), files);
  clone.git("remote", "add", "origin", bare.path);
  clone.git("push", "--quiet", "--set-upstream", "origin", "main");
  const repo = row(
    { site },
    {
      ...{ site, slug, bare, web: `${site.url}/${slug}`, branches: bare.branches(), uploads: new Map() },
      ...{
        issues: [],
        requests: [],
        labels: [],
        pipelines: [],
        deployments: [],
        releases: [],
        train: [],
        acted: [],
      },
      settings: {
        ...{
          visibility: "private",
          public_jobs: true,
          archived: false,
          merge_method: "ff",
          squash_option: "default_off",
        },
        ...{
          issues_access_level: "enabled",
          merge_requests_access_level: "enabled",
          builds_access_level: "enabled",
        },
      },
    },
  );
  // GitLab numbers the two apart. Starting elsewhere shows a number that is sent to the wrong one.
  repo.requests.before = 1000;
  site.repositories.push(repo);
  const acts = { ...issueActs(repo), ...requestActs(repo), ...settingActs(repo), ...ciActs(repo) };
  const afterPushes = ([key, act]) => [key, async (...args) => noticePushes(repo) ?? act(...args)];
  return { slug, clone, ...Object.fromEntries(Object.entries(acts).map(afterPushes)) };
}
