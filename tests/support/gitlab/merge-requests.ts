import { DEVELOPER, Failure, found, iso, ROLES, userView } from "./common.ts";
import { addNote, commonView, open, record, update } from "./issuables.ts";
import { headPipeline, statusOf } from "./pipelines.ts";

const CLOSING =
  /\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):? +(?:issues? +)?(?:#|GL-|\[issue:|\S+\/(?:issues|work_items)\/)(\d+)/gi;

export const requestOf = (repo, iid) =>
  found(repo.requests.find((it) => it.iid === Number(iid) && !it.deleted));

const isDraft = ({ title }) => /^(\[draft\]|\(draft\)|draft:)/i.test(title);

export const mayMerge = (repo, { target }, who) =>
  ROLES[who] >= (target === repo.protection?.branch ? repo.protection.merge : DEVELOPER);

/** What GitLab does in the background after a push. */
export function noticePushes(repo) {
  const [before, now] = [repo.branches, repo.bare.branches()];
  repo.branches = now;
  for (const request of repo.requests.filter(({ state, fork }) => state === "opened" && !fork)) {
    const [head, tip] = [now.get(request.source), now.get(request.target)];
    if (head === request.sha && tip === before.get(request.target)) continue;
    if (head && head !== request.sha) record(repo, request, "added 1 commit", request.author);
    Object.assign(request, { sha: head ?? request.sha, checked: null });
    if (tip && repo.bare.contains(tip, request.sha)) request.state = "merged";
    else if (!head) request.state = "closed";
  }
}

export function openRequest(repo, given, who) {
  const { source_branch: source, target_branch: target, remove_source_branch, fork } = given;
  if (source === target && !fork)
    throw new Failure(409, ["You can't use same project/branch for source and target"]);
  if (!repo.branches.has(source)) throw new Failure(400, { source_branch: ["does not exist"] });
  const other = repo.requests.find(
    (it) => it.state === "opened" && it.source === source && !it.fork && !fork,
  );
  if (other)
    throw new Failure(409, [
      `Another open merge request already exists for this source branch: !${other.iid}`,
    ]);
  return open(repo, repo.requests, given, who, {
    ...{ source, target, fork, sha: repo.branches.get(source), reviewers: new Map(), approvals: new Set() },
    squash: repo.settings.squash_option === "default_on",
    removesBranch: remove_source_branch ?? true,
  });
}

export function updateRequest(repo, request, given, who) {
  const { target_branch = request.target, squash = request.squash, reviewer_ids } = given;
  if (target_branch !== request.target) Object.assign(request, { checked: null, updated: repo.site.now() });
  Object.assign(request, {
    target: target_branch,
    squash,
    removesBranch: given.remove_source_branch ?? request.removesBranch,
  });
  if (reviewer_ids) {
    const logins = reviewer_ids
      .slice(0, repo.site.premium ? Infinity : 1)
      .map((id) => Object.keys(ROLES)[id - 1]);
    request.reviewers = new Map(logins.map((login) => [login, request.reviewers.get(login) ?? "unreviewed"]));
  }
  return update(repo, request, given, who);
}

const diffRefs = ({ bare, branches }, { sha, target }) => ({
  base_sha: bare.git("merge-base", branches.get(target), sha),
  start_sha: branches.get(target),
  head_sha: sha,
});

export function diffsOf(repo, request) {
  const range = [diffRefs(repo, request).base_sha, request.sha];
  return repo.bare.lines("diff", "--name-only", "--no-renames", ...range).map((path) => ({
    old_path: path,
    new_path: path,
    diff: `${repo.bare.git("diff", ...range, "--", path).replace(/^.*?^(?=@@)/ms, "")}\n`,
  }));
}

/** A review that somebody submits. A draft is theirs alone until then. */
export function review(repo, request, { verdict, body, comments = [] }, who) {
  if (verdict === "pending") return;
  for (const { path, line, body: words } of comments) {
    const position = {
      ...diffRefs(repo, request),
      old_path: path,
      new_path: path,
      old_line: null,
      new_line: line,
    };
    addNote(repo, request, words, who, { position });
  }
  if (body) addNote(repo, request, body, who);
  const [state, note] = {
    approve: ["approved", "approved this merge request"],
    changes: ["requested_changes", "requested changes"],
    comment: [request.reviewers.get(who) ?? "reviewed", "left review comments"],
  }[verdict];
  request.reviewers.set(who, state);
  request.approvals[state === "approved" ? "add" : "delete"](who);
  record(repo, request, note, who);
}

/** The first reading after a push starts the check, and only a later one has its result. */
export function mergeStatus(repo, request) {
  const { settings, bare, site } = repo;
  const tip = repo.branches.get(request.target);
  if (request.state !== "opened") return "not_open";
  if (!request.checked) {
    request.checked = {
      conflict: !bare.merge(tip, request.sha, "Trial"),
      behind: !bare.contains(request.sha, tip),
    };
    return "checking";
  }
  const pipeline = headPipeline(repo, request);
  const isOpen = ({ position, resolved }) => position && !resolved;
  const obstacles = {
    draft_status: isDraft(request),
    discussions_not_resolved:
      settings.only_allow_merge_if_all_discussions_are_resolved && request.notes.some(isOpen),
    not_approved: site.premium && request.approvals.size < (repo.protection?.approvals ?? 0),
    requested_changes: site.premium && [...request.reviewers.values()].includes("requested_changes"),
    conflict: request.checked.conflict,
    need_rebase: settings.merge_method !== "merge" && request.checked.behind,
    ci_still_running:
      settings.only_allow_merge_if_pipeline_succeeds && pipeline && statusOf(pipeline) === "running",
    ci_must_pass:
      settings.only_allow_merge_if_pipeline_succeeds && (!pipeline || statusOf(pipeline) !== "success"),
  };
  return Object.keys(obstacles).find((name) => obstacles[name]) ?? "mergeable";
}

/** Under the method `merge`, a squashed commit gets a merge commit too. */
export function land(repo, request, given = {}) {
  const { bare, settings } = repo;
  const tip = repo.branches.get(request.target);
  const squashes = { always: true, never: false }[settings.squash_option] ?? request.squash;
  const squashed = squashes
    ? bare.squash(tip, request.sha, given.squash_commit_message ?? request.title)
    : null;
  const source = squashed ?? request.sha;
  const message = given.merge_commit_message ?? `Merge branch '${request.source}' into '${request.target}'`;
  const merged = settings.merge_method === "ff" ? null : bare.merge(tip, source, message);
  const commit = merged ?? (bare.contains(source, tip) ? source : bare.rebase(tip, source));
  bare.git("update-ref", `refs/heads/${request.target}`, commit, tip);
  if (given.should_remove_source_branch ?? request.removesBranch)
    bare.git("update-ref", "-d", `refs/heads/${request.source}`);
  Object.assign(request, { state: "merged", merged, squashed, commit, updated: repo.site.now() });
  const words = `${request.description}\n${bare.git("log", "--format=%B", `${tip}..${commit}`)}`;
  for (const [, iid] of words.matchAll(CLOSING)) repo.acted.push(`!${request.iid} closes #${iid}`);
  noticePushes(repo);
}

export const requestView = (repo, request) => ({
  ...commonView(repo, request),
  web_url: `${repo.web}/-/merge_requests/${request.iid}`,
  ...{ source_branch: request.source, target_branch: request.target, sha: request.sha },
  ...{ source_project_id: request.fork ? repo.id + 1 : repo.id, target_project_id: repo.id },
  ...{ merge_commit_sha: request.merged ?? null, squash_commit_sha: request.squashed ?? null },
  ...{ squash: request.squash, force_remove_source_branch: request.removesBranch, draft: isDraft(request) },
  reviewers: [...request.reviewers.keys()].map(userView),
  prepared_at: request.preparing ? null : iso(request.created),
  detailed_merge_status: request.checked ? mergeStatus(repo, request) : "unchecked",
});

export function wholeRequestView(repo, request, who) {
  const view = requestView(repo, request);
  // Starting git for every request would be slow.
  const key = `${request.sha} ${repo.branches.get(request.target)}`;
  if (request.refs?.key !== key) request.refs = { key, refs: diffRefs(repo, request) };
  return {
    ...view,
    detailed_merge_status: mergeStatus(repo, request),
    diff_refs: request.refs.refs,
    merge_error: request.error ?? null,
    user: { can_merge: mayMerge(repo, request, who) },
  };
}
