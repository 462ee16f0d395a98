import { Failure, found, listed } from "./common.ts";
import { shaped } from "./description.ts";
import {
  addComment,
  addLabel,
  checkLengths,
  createLabel,
  editIssue,
  findLabel,
  openIssue,
  removeLabel,
  touch,
} from "./issues.ts";
import { authorView, canWrite, userView } from "./people.ts";

const READ = "issues=read; pull_requests=read";
const WRITE = "issues=write; pull_requests=write";

const nameOf = (label) => label.name ?? label;
const labelView = ({ created_at, updated_at, ...label }) => shaped("label", label);
const pageOf = (repo, { pull, number }) => `${repo.web}/${pull ? "pull" : "issues"}/${number}`;

/** What an issue and its pull request both show. */
export function sharedView(repo, issue) {
  const { number, title, body, state, created_at, updated_at, closed_at = null } = issue;
  return {
    ...{ number, title, body, state, created_at, updated_at, closed_at },
    ...authorView(issue.author),
    labels: issue.labels.map(labelView),
    html_url: pageOf(repo, issue),
  };
}

const issueView = (repo, issue) =>
  shaped("issue", {
    ...sharedView(repo, issue),
    id: issue.id,
    node_id: issue.node_id,
    url: `${repo.api}/issues/${issue.number}`,
    state_reason: issue.state_reason ?? null,
    closed_by: userView(issue.closer),
    comments: issue.comments.length,
    pull_request: issue.pull && { html_url: pageOf(repo, issue), merged_at: issue.pull.merged_at },
  });

const commentView = (repo, issue, { author, ...comment }) =>
  shaped("issue-comment", {
    ...comment,
    ...authorView(author),
    issue_url: `${repo.api}/issues/${issue.number}`,
    html_url: `${pageOf(repo, issue)}#issuecomment-${comment.id}`,
  });

const eventView = ({ actor, updated_at, ...event }) => ({
  ...{ url: "", commit_id: null, commit_url: null, performed_via_github_app: null },
  ...event,
  actor: userView(actor),
});

export function demandAuthorOrWriter({ author }, login) {
  if (author !== login && !canWrite(login)) throw new Failure(403, "Must have push access to repository.");
}

export const issueRoutes = {
  "issues/list-for-repo": {
    needs: "issues=read",
    answer({ repo, page, query: { state = "open", since, sort, direction = "desc", labels } }) {
      const wanted = labels?.split(",") ?? [];
      const issues = repo.issues.filter(
        (it) => !it.deleted && wanted.every((name) => findLabel(it.labels, name)),
      );
      return page(listed(issues, { state, since, sort, direction })).map((issue) => issueView(repo, issue));
    },
  },
  "issues/get": { needs: "issues=read", answer: ({ repo, issue }) => issueView(repo, issue) },
  "issues/create": {
    needs: "issues=write",
    status: 201,
    answer({ repo, login, body: { title, body, labels = [] } }) {
      if (repo.settings.has_issues === false) throw new Failure(410, "Issues are disabled for this repo");
      checkLengths("Issue", { title, body });
      const kept = canWrite(login) ? labels.map(nameOf) : [];
      return issueView(repo, openIssue(repo, { title, body, labels: kept }, login));
    },
  },
  "issues/update": {
    needs: WRITE,
    answer({ repo, issue, login, body }) {
      if (body.labels) throw new Error("the fake cannot replace an issue's labels");
      demandAuthorOrWriter(issue, login);
      checkLengths("Issue", body);
      editIssue(issue, body, login);
      return issueView(repo, issue);
    },
  },
  "issues/list-events": { needs: READ, answer: ({ issue, page }) => page(issue.events).map(eventView) },
  "issues/add-labels": {
    needs: WRITE,
    forWriters: true,
    answer({ repo, issue, login, body }) {
      for (const label of body.labels) addLabel(repo, issue, nameOf(label), login);
      return issue.labels.map(labelView);
    },
  },
  "issues/remove-label": {
    needs: WRITE,
    forWriters: true,
    answer({ issue, login, params }) {
      removeLabel(issue, params.name, login);
      return issue.labels.map(labelView);
    },
  },
  "issues/list-labels-for-repo": {
    needs: READ,
    answer: ({ repo, page }) => page(repo.labels).map(labelView),
  },
  "issues/create-label": {
    needs: WRITE,
    forWriters: true,
    status: 201,
    answer: ({ repo, body }) => labelView(createLabel(repo, body)),
  },
  "issues/update-label": {
    needs: WRITE,
    forWriters: true,
    answer({ repo, params, body: { new_name, archived, ...changes } }) {
      const label = found(findLabel(repo.labels, params.name));
      checkLengths("Label", { ...changes, name: new_name });
      return labelView(Object.assign(label, changes, { name: new_name ?? label.name }));
    },
  },
  "issues/list-comments": {
    needs: READ,
    answer: ({ repo, issue, page, query: { since } }) =>
      page(listed(issue.comments, { since })).map((comment) => commentView(repo, issue, comment)),
  },
  "issues/create-comment": {
    needs: WRITE,
    status: 201,
    answer({ repo, issue, login, body }) {
      checkLengths("IssueComment", body);
      return commentView(repo, issue, addComment(issue, body.body, login));
    },
  },
  "issues/update-comment": {
    needs: WRITE,
    answer({ repo, login, params, body }) {
      const isIt = ({ id }) => id === Number(params.comment_id);
      const issue = found(repo.issues.find((it) => !it.deleted && it.comments.some(isIt)));
      const comment = issue.comments.find(isIt);
      demandAuthorOrWriter(comment, login);
      checkLengths("IssueComment", body);
      touch(Object.assign(comment, body), issue);
      return commentView(repo, issue, comment);
    },
  },
};
