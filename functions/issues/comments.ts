import { LRUCache } from "lru-cache";
import { TRIGGER_LABEL } from "../../core/contracts/card.ts";
import type { Job } from "../../core/contracts/jobs/job.ts";
import { agrees } from "../../core/formats/agreement.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import type { Issue, IssueBoard, IssueComment } from "../../core/ports/tracker.ts";
import { type IssueRow, updateIssue } from "../../db/providers/issues.ts";
import { addMessages, type Message } from "../../db/thread/messages.ts";
import { asMessage } from "../providers/forge-text.ts";
import { knownSecrets, type ProjectServices } from "../services.ts";
import { askingKey } from "./asking.ts";
import { withoutComments } from "./trust.ts";

// A tracker's times are whole seconds, so another comment can come without changing the issue's time. A reading is
// complete only if it starts a second after that time was first seen.
const TICK_MS = 1000;
const firstSeen = new LRUCache<string, number>({ max: 10_000 });

function completeUpTo({ project, card }: IssueRow, { updatedAt }: Issue): Date {
  const key = `${project} ${card} ${updatedAt}`;
  const seenAt = firstSeen.get(key) ?? Date.now();
  firstSeen.set(key, seenAt);
  return new Date(Date.now() - seenAt >= TICK_MS ? updatedAt : updatedAt - 1);
}

export const mayHaveComments = ({ updatedAt }: Issue, { commentsAt }: IssueRow): boolean =>
  commentsAt === null || updatedAt > commentsAt.getTime();

/** Those of the strangers' comments that whoever set the label could see as they are now. */
async function seenAtLabel(
  board: IssueBoard,
  issue: Issue,
  { vouchedAt }: IssueRow,
  comments: IssueComment[],
): Promise<IssueComment[]> {
  // Where a status has started the card, the label is the factory's own, and later.
  if (board.statuses) return comments.filter(({ updatedAt }) => updatedAt <= (vouchedAt?.getTime() ?? 0));
  // A card that was moved to To do can start before the factory has set the label.
  if (comments.length === 0 || !issue.labels.includes(TRIGGER_LABEL)) return comments;
  const label = await board.labelling(issue.reference, TRIGGER_LABEL);
  if (!label) return [];
  return comments.filter(
    ({ id, createdAt, updatedAt }) =>
      updatedAt < label.at || (createdAt === updatedAt && label.after?.includes(id)),
  );
}

/** Adds what is new among an issue's comments to its card's thread. Hold the issue's lock. */
export async function takeInComments(
  services: ProjectServices,
  board: IssueBoard,
  issue: Issue,
  row: IssueRow,
  job: Job | null,
): Promise<void> {
  const { db, project } = services;
  if (!board.comments) return;
  const commentsAt = completeUpTo(row, issue);
  const all = await board.comments(issue.reference);
  // Every job reads the comments before its first pass, so this one was started by a version that did not.
  const old = row.commentsAt === null && Boolean(job?.pin);

  const people = all.filter(
    ({ key, author, text }) =>
      key === undefined && text.trim() !== "" && !project.ignoreCommentsFrom.includes(author.toLowerCase()),
  );
  const strangers: IssueComment[] = [];
  for (const comment of people) if (!(await board.mayWrite(comment.author))) strangers.push(comment);
  const quotes = job?.pin && !old ? [] : await seenAtLabel(board, issue, row, strangers);

  const wait = job?.activity.wait;
  const askedAt = job && wait ? all.findIndex(({ key }) => key === askingKey(job, wait)) : -1;
  const secrets = await knownSecrets(services);
  const messages = people.flatMap((comment): Message[] => {
    const { id, author, text, url } = comment;
    const said = (words: string): Message => ({
      author,
      via: "issue",
      origin: `issue comment ${id}`,
      text: asMessage(redact(words, secrets)),
      details: url ? { url } : {},
    });
    if (strangers.includes(comment)) {
      const visible = quotes.includes(comment) ? withoutComments(text) : "";
      return visible.trim() ? [{ ...said(visible), quote: true }] : [];
    }
    if (old) return [{ ...said(text), old }];
    const replies = wait && askedAt >= 0 && all.indexOf(comment) > askedAt;
    return [{ ...said(text), ...(replies && { reply: { waitId: wait.id, agrees: agrees(text) } }) }];
  });
  if (messages.length > 0) await addMessages(db, project.name, row.card, messages);
  // What the earlier version wrote there says that replies are not read.
  await updateIssue(db, project.name, row.card, { commentsAt, ...(old && { shownState: null }) });
}
