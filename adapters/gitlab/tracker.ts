import { z } from "zod";
import { TRIGGER_LABEL } from "../../core/contracts/card.ts";
import type { Check } from "../../core/contracts/projects/check.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Issue, IssueBoard, NewIssue } from "../../core/ports/tracker.ts";
import { probe } from "../github-style/connection.ts";
import { marked } from "../github-style/issue-shape.ts";
import { factoryLabels } from "../github-style/labels.ts";
import { nullOn } from "../github-style/refusals.ts";
import { areTogether } from "../places.ts";
import type { ProjectContext } from "../registry.ts";
import { trackerPlace } from "./address.ts";
import { uploadsIn } from "./attachments.ts";
import { ALL, first } from "./client.ts";
import { Connection } from "./connection.ts";
import { accountChecks, usableSettings } from "./doctor.ts";
import { asIssue, issueShape, keyOf, type RawIssue, stateOf } from "./issue-shape.ts";
import { createLabel, ensureLabels, spelledIn } from "./labels.ts";
import { isComment, labellingOf, lastChange, type Note, notesOn, ownNotes, UNTOUCHED_MS } from "./notes.ts";
import { asText } from "./text.ts";

const TITLE_UNITS = 255;

/** An edit that also ticks a box is recorded only as the tick. */
const EDIT = /^(<p>)?(changed (the description|title from)|marked the (checklist item|task) )/;

/** GitLab records `/add_email` in the language of whoever typed it, so only the address tells. */
const addsEmail = ({ system, body }: Note): boolean =>
  system && /\S@[^\s.]+\.\S/.test(body) && !EDIT.test(body);

const linkShape = z.object({
  iid: z.int(),
  project_id: z.number(),
  link_type: z.string().nullish(),
  references: z.object({ full: z.string() }),
});

/** A project's issues. An issue's reference is its number in the project. */
export function gitlabTracker(context: ProjectContext): IssueBoard {
  const connection = new Connection(context, trackerPlace(context.project, context.places.forge));
  const { mayWrite } = connection;

  const issues = (query: object): Promise<RawIssue[]> =>
    connection.ask(issueShape.array(), (gitlab, projectId) =>
      gitlab.Issues.all({ projectId, orderBy: "created_at", sort: "desc", ...query }),
    );
  const show = (iid: string, project?: string): Promise<RawIssue> =>
    connection.ask(issueShape, (gitlab, own) =>
      gitlab.Issues.show(Number(iid), { projectId: project ?? own }),
    );
  const update = (iid: string, fields: object): Promise<RawIssue> =>
    connection.ask(issueShape, (gitlab, project) => gitlab.Issues.edit(project, Number(iid), fields));

  /** Whether GitLab emails every note that is not internal to somebody outside the team. */
  const isEmailed = async (id: string): Promise<boolean> =>
    (await show(id)).service_desk_reply_to !== "" || (await notesOn(connection, "issue", id)).some(addsEmail);

  const notes = ownNotes(connection, "issue", isEmailed);

  /** Whether all who can read a card's merge request and commits may also read what is confidential here. */
  async function keepsSecrets(): Promise<boolean> {
    return (
      areTogether({ ...context.places, tracker: connection.place }) &&
      (await connection.settings()).visibility === "private"
    );
  }

  async function withoutSecret(all: RawIssue[]): Promise<RawIssue[]> {
    const open = all.filter(({ confidential }) => !confidential);
    return open.length === all.length || (await keepsSecrets()) ? all : open;
  }

  const timed = async (raw: RawIssue): Promise<Issue> =>
    asIssue(raw, raw.user_notes_count === 0 ? raw.updated_at : await lastChange(connection, "issue", raw));

  /** Only Premium has such links. On Free, every link just relates. */
  async function blockersOf({ iid, project_id }: RawIssue): Promise<string[]> {
    const links = await connection.ask(linkShape.array(), (gitlab, project) =>
      gitlab.IssueLinks.all(project, iid),
    );
    return links
      .filter(({ link_type }) => link_type === "is_blocked_by")
      .map((link) => (link.project_id === project_id ? String(link.iid) : link.references.full));
  }

  async function create(wanted: NewIssue): Promise<Issue> {
    const [before, description] = [await issues(first(100)), asText(marked(wanted).body)];
    const isOurs = (raw: RawIssue): boolean =>
      wanted.key
        ? keyOf(raw) === wanted.key
        : raw.iid > (before[0]?.iid ?? 0) &&
          raw.title === wanted.title.trim() &&
          raw.description === description;
    // Anybody can copy a mark, so it counts only from the team.
    async function among(all: RawIssue[]): Promise<RawIssue | undefined> {
      for (const raw of all.filter(isOurs).reverse()) if (await mayWrite(asIssue(raw).author)) return raw;
    }
    const post = (): Promise<RawIssue> =>
      connection
        .ask(issueShape, (gitlab, project) => gitlab.Issues.create(project, wanted.title, { description }))
        .catch(async (error) => {
          const isLost = error instanceof Refusal && error.code === "unavailable";
          return (isLost && (await among(await issues(first(100))))) || Promise.reject(error);
        });
    return asIssue((await among(before)) ?? (await post()));
  }

  async function confidentialCheck(): Promise<Check[]> {
    const hidden = await issues({ state: "opened", confidential: true, labels: TRIGGER_LABEL, ...first(20) });
    if (hidden.length === 0) return [];
    return [
      {
        name: "confidential issues",
        status: "warning",
        message: `No card is made for ${hidden.map(({ iid }) => `#${iid}`).join(", ")}. The project is not private, or the code is elsewhere. So the change would show what is confidential.`,
        remedy: "Turn off the issue's confidentiality, or take its label off.",
      },
    ];
  }

  return {
    create,
    mayWrite,
    identity: connection.identity,
    comment: notes.write,
    labelling: (id, label) => labellingOf(connection, "issue", Number(id), label),
    attachments: (_reference, postings) => uploadsIn(connection, postings),

    async edit(id, { title, body }) {
      // GitLab refuses an update without a field.
      const isEmpty = title === undefined && body === undefined;
      return timed(await (isEmpty ? show(id) : update(id, { title, description: body && asText(body) })));
    },

    checkSize({ title }) {
      if (title.length <= TITLE_UNITS) return;
      const message = `An issue's title has at most ${TITLE_UNITS} characters.`;
      throw new Refusal("too_large", message, "Put the rest in the body.").at("title");
    },

    async list(since) {
      const query =
        since === null ? { state: "opened" } : { updatedAfter: new Date(since - UNTOUCHED_MS).toISOString() };
      const all = await issues({ ...query, ...ALL });
      // One can be on two pages, if another is opened while they turn.
      const listed = new Map<number, Issue>();
      for (const raw of await withoutSecret(all)) listed.set(raw.iid, await timed(raw));
      // A note's time would not do here: it may be later than a change that this list was too early for.
      const latest = all.reduce((most, { updated_at }) => Math.max(most, updated_at), 0);
      return { issues: [...listed.values()], latest: latest ? Math.max(latest, since ?? 0) : null };
    },

    async issue(id) {
      if (!/^\d{1,9}$/.test(id)) return null;
      const found = await show(id).catch(nullOn(404));
      // A project that is hidden, or whose issues are, answers in the same way, and that is a failed read.
      if (!found) await issues(first(1));
      const [raw] = await withoutSecret(found && !found.moved_to_id ? [found] : []);
      return raw ? { ...(await timed(raw)), blockedBy: await blockersOf(raw) } : null;
    },

    async stateOf(reference) {
      const [, project, iid] = /^(?:([\w./-]+)#)?(\d{1,9})$/.exec(reference) ?? [];
      const raw = iid ? await show(iid, project).catch(nullOn(403, 404)) : null;
      return raw && stateOf(raw);
    },

    // Planners and Reporters can edit any issue, and have no write access.
    async strangersEdit({ reference }, since) {
      for (const { system, body, author, created_at } of await notesOn(connection, "issue", reference))
        if (system && EDIT.test(body) && created_at >= since && !(await mayWrite(author)))
          return { by: author };
      return null;
    },

    async relabel(id, add, remove) {
      const addLabels = await ensureLabels(connection, add);
      const removeLabels = remove.length > 0 ? spelledIn((await show(id)).labels, remove) : [];
      if (addLabels.length + removeLabels.length > 0) await update(id, { addLabels, removeLabels });
    },

    async comments(id) {
      const all = await notes.read(id);
      if (all.length === 0) return [];
      const { web_url: page } = await show(id);
      const isHeard = (note: (typeof all)[number]): boolean => isComment(note) || note.key !== undefined;
      // Where the factory asks in an internal note, people answer in one.
      const hearsAll = !all.every(isHeard) && (await keepsSecrets()) && (await isEmailed(id));
      const heard = hearsAll ? all : all.filter(isHeard);
      return heard.map(({ id: note, author, body, created_at, updated_at, key }) => ({
        id: String(note),
        author,
        text: body,
        url: `${page}#note_${note}`,
        createdAt: created_at,
        updatedAt: updated_at,
        key,
      }));
    },

    close: async (id) => void (await update(id, { stateEvent: "close" })),

    async check() {
      await usableSettings(connection, "issues");
      // A label that exists is refused as such only to a token that may make one.
      const write = async (): Promise<unknown> =>
        createLabel(
          connection,
          (
            await ensureLabels(
              connection,
              factoryLabels.map(({ name }) => name),
            )
          )[0] ?? TRIGGER_LABEL,
        );
      return [
        ...(await accountChecks(connection)),
        await probe("issues", write),
        ...((await keepsSecrets()) ? [] : await confidentialCheck()),
      ];
    },
  };
}
