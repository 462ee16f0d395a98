import { add, Failure, found, GUEST, needs, ordered, REPORTER, ROLES } from "./common.ts";
import {
  addNote,
  commonView,
  editNote,
  hasLabels,
  labelEventView,
  noteView,
  open,
  update,
} from "./issuables.ts";
import { requestOf } from "./merge-requests.ts";

const isShown = (issue, who) => !issue.deleted && (!issue.confidential || ROLES[who] >= REPORTER);

export const issueOf = (repo, iid, who = "owner") =>
  found(repo.issues.find((it) => it.iid === Number(iid) && isShown(it, who)));

const issueView = (repo, issue) => ({
  ...commonView(repo, issue),
  web_url: `${repo.web}/-/issues/${issue.iid}`,
  confidential: issue.confidential ?? false,
  service_desk_reply_to: issue.sender ?? null,
  moved_to_id: issue.movedTo ?? null,
  references: { full: `${repo.slug}#${issue.iid}` },
  _links: { closed_as_duplicate_of: issue.duplicateOf ?? null },
});

function issuesOf({ repo, who }) {
  needs(who, repo.settings.issues_access_level === "disabled" ? Infinity : GUEST);
  return repo.issues.filter((issue) => isShown(issue, who));
}

const notesOf = (path, find) => ({
  [`GET /${path}/:iid/notes order_by sort`]: ({ repo, iid, who, given }) =>
    ordered(find(repo, iid).notes, given)
      .filter((note) => !note.internal || ROLES[who] >= REPORTER)
      .map(noteView),
  [`POST /${path}/:iid/notes body internal`]({ repo, iid, who, given: { body, internal = false } }) {
    const on = find(repo, iid);
    const outsider = on.sender ?? on.participant;
    if (outsider && !internal) repo.acted.push(`${who}: an email to ${outsider}`);
    return noteView(addNote(repo, on, body, who, { internal }));
  },
  [`PUT /${path}/:iid/notes/:note body`]({ repo, iid, note, who, given }) {
    const on = find(repo, iid);
    const own = found(on.notes.find(({ id }) => id === Number(note)));
    if (own.author !== who) throw new Failure(403, "403 Forbidden");
    return noteView(editNote(repo, on, own, given.body));
  },
  [`GET /${path}/:iid/resource_label_events`]: ({ repo, iid }) =>
    find(repo, iid).labelEvents.map(labelEventView),
});

export const issueRoutes = {
  ...notesOf("issues", issueOf),
  ...notesOf("merge_requests", requestOf),

  "GET /issues order_by sort state updated_after labels confidential"(call) {
    const { state = "all", updated_after, labels, confidential } = call.given;
    return ordered(issuesOf(call), call.given)
      .filter((it) => (state === "all" || it.state === state) && hasLabels(it, labels))
      .filter(
        (it) => !(it.updated < Date.parse(updated_after)) && (confidential !== "true" || it.confidential),
      )
      .map((issue) => issueView(call.repo, issue));
  },
  "POST /issues title description": ({ repo, who, given }) =>
    issueView(repo, open(repo, repo.issues, given, who)),
  "GET /issues/:iid": ({ repo, iid, who }) => issueView(repo, issueOf(repo, iid, who)),
  "PUT /issues/:iid title description state_event add_labels remove_labels"({ repo, iid, who, given }) {
    const issue = issueOf(repo, iid, who);
    needs(who, REPORTER);
    if (Object.keys(given).length === 0) throw new Failure(400, "at least one parameter must be provided");
    return issueView(repo, update(repo, issue, given, who));
  },
  "GET /issues/:iid/links": ({ repo, iid }) =>
    (issueOf(repo, iid).links ?? []).map(({ type, project, issue }) => ({
      ...issueView(project, issue),
      link_type: repo.site.premium ? type : "relates_to",
    })),

  "GET /labels search": ({ repo, given }) =>
    repo.labels
      .filter(({ name }) => name.toLowerCase().includes(given.search?.toLowerCase() ?? ""))
      .map(({ id, name, color }) => ({ id, name, color })),
  "POST /labels name color description"({ repo, who, given: { name, color } }) {
    needs(who, REPORTER);
    if (repo.labels.some((it) => it.name === name)) throw new Failure(409, "Label already exists");
    if (!/^#[\da-f]{6}$/i.test(color)) throw new Failure(400, { color: ["must be a valid color code"] });
    return { id: add(repo, repo.labels, { name, color }).id, name, color };
  },

  "GET /uploads/:secret/:filename": ({ repo, secret, filename }) => ({
    raw: found(repo.uploads.get(`${secret}/${filename}`)),
  }),
};
