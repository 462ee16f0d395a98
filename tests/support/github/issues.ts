import { Failure, found, invalid, record, sameName, timestamp } from "./common.ts";

const MAX_LENGTHS = { title: 256, body: 65_536, name: 50, description: 100 };

export function checkLengths(resource, fields) {
  for (const [field, max] of Object.entries(MAX_LENGTHS)) {
    if (!(fields[field]?.length > max)) continue;
    const message = `${field} is too long (maximum is ${max} characters)`;
    throw invalid(resource, { code: "custom", field, message });
  }
}

export function touch(...records) {
  for (const it of records) it.updated_at = timestamp();
}

export function addEvent(issue, event, actor, details) {
  issue.events.push(record({ event, actor, ...details }));
  touch(issue);
}

/** A pull request is an issue that has `pull`. */
export function openIssue(repo, { title, body, labels = [], pull }, author) {
  const number = repo.issues.length + 1;
  const lists = { labels: [], events: [], edits: [], comments: [] };
  const issue = record({ number, title, body: body || null, author, state: "open", pull, ...lists });
  repo.issues.push(issue);
  for (const name of labels) addLabel(repo, issue, name, author);
  return issue;
}

export function issueOf(repo, number) {
  const issue = found(repo.issues[number - 1]);
  if (issue.deleted) throw new Failure(410, "This issue was deleted");
  return issue;
}

export function editIssue(issue, { title, body, state, state_reason }, who) {
  if (title !== undefined && title !== issue.title) {
    addEvent(issue, "renamed", who, { rename: { from: issue.title, to: title } });
    issue.title = title;
  }
  if (body !== undefined && (body || null) !== issue.body) {
    // The history begins at the first edit, which also enters the text as it was created.
    if (!issue.edits.length) issue.edits.push({ at: issue.created_at, by: issue.author, body: issue.body });
    issue.edits.push({ at: timestamp(), by: who, body });
    issue.body = body || null;
    touch(issue);
  }
  if (state && state !== issue.state) {
    const closes = state === "closed";
    issue.state = state;
    issue.state_reason = issue.pull ? null : closes ? (state_reason ?? "completed") : "reopened";
    issue.closed_at = closes ? timestamp() : null;
    issue.closer = closes ? who : null;
    if (issue.pull) issue.pull.queuedBy = null;
    addEvent(issue, closes ? "closed" : "reopened", who, { state_reason: issue.state_reason });
  }
}

export const findLabel = (labels, name) => labels.find((label) => sameName(label.name, name));

export function createLabel(repo, { name, color = "ededed", description = null }) {
  checkLengths("Label", { name, description });
  if (findLabel(repo.labels, name)) throw invalid("Label", { code: "already_exists", field: "name" });
  if (!/^[\da-f]{6}$/i.test(color)) throw invalid("Label", { code: "invalid", field: "color" });
  repo.labels.push(record({ name, color, description }));
  return repo.labels.at(-1);
}

export function addLabel(repo, issue, name, who) {
  if (findLabel(issue.labels, name)) return;
  const label = findLabel(repo.labels, name) ?? createLabel(repo, { name });
  issue.labels.push(label);
  addEvent(issue, "labeled", who, { label: { name: label.name, color: label.color } });
}

export function removeLabel(issue, name, who) {
  const label = found(findLabel(issue.labels, name), "Label does not exist");
  issue.labels.splice(issue.labels.indexOf(label), 1);
  addEvent(issue, "unlabeled", who, { label: { name: label.name, color: label.color } });
}

export function addComment(issue, body, author) {
  issue.comments.push(record({ body, author }));
  touch(issue);
  return issue.comments.at(-1);
}

const CLOSING = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(\S*?)(?:#|\/issues\/|GH-)(\d+)/gi;

export function closeMentioned(repo, text, who) {
  for (const [, place, number] of text.matchAll(CLOSING)) {
    const issue = repo.issues[number - 1];
    const isHere = ["", repo.slug, repo.web].some((name) => sameName(name, place));
    if (issue && isHere) editIssue(issue, { state: "closed" }, who);
  }
}
