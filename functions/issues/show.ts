import { issueLabels, TRIGGER_LABEL } from "../../core/contracts/card.ts";
import { traitsOf } from "../../core/contracts/jobs/causes.ts";
import type { Job } from "../../core/contracts/jobs/job.ts";
import type { ThreadEntry } from "../../core/contracts/thread.ts";
import { cardUrl } from "../../core/formats/links.ts";
import { isFinished } from "../../core/lifecycle/card-table.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import type { Issue, IssueBoard } from "../../core/ports/tracker.ts";
import { type Card, readCard } from "../../db/board/cards.ts";
import { readJob } from "../../db/jobs/journal.ts";
import {
  childrenClosed,
  type IssueRow,
  markDelivered,
  readIssue,
  updateIssue,
} from "../../db/providers/issues.ts";
import { readThread } from "../../db/thread/entries.ts";
import { digest } from "../digest.ts";
import { repliesIn } from "../providers/replies.ts";
import { knownSecrets, type ProjectServices } from "../services.ts";
import { askedUnder, askingKey } from "./asking.ts";
import { effectOfReply, progressText, settledText, waitText } from "./issue-text.ts";
import { showStatus } from "./statuses.ts";
import { isLabelled, takeIn } from "./take-in.ts";

const digestOf = (value: unknown): string => digest(value).slice(0, 20);

/** What an issue should show of its card. */
interface Picture {
  card: Card;
  row: IssueRow;
  link: string;
  thread: ThreadEntry[];
  /** Null leaves the label as it is. */
  labelled: boolean | null;
  shows: {
    label: string | null;
    progress: string | null;
    wait: { key: string; text: string } | null;
    replies?: { key: string; text: string }[];
    closed: boolean;
    status?: string;
  };
}

function waitOf(
  { tracker }: ProjectServices,
  job: Job,
  link: string,
  askedAs: (key: string) => string | null,
): Picture["shows"]["wait"] {
  const { wait } = job.activity;
  if (!wait) return null;
  // Asking the same again after a look at the forge is no new wait. After an answer it is.
  const key = traitsOf(wait.cause).answeredByReply
    ? askingKey(job, wait)
    : `wait ${digestOf([job.id, job.resumedAt, job.pull.comments, wait.message])}`;
  const reply = tracker.board?.comments
    ? effectOfReply(job, wait, tracker.board)
    : "A reply here is not read.";
  return { key, text: waitText(job, wait, { link, asked: askedAs(key), reply }) };
}

async function pictureOf(services: ProjectServices, id: number): Promise<Picture | null> {
  const { db, project } = services;
  const [card, row] = [await readCard(db, project.name, id), await readIssue(db, project.name, id)];
  if (!row) return null;
  const job = card.jobId ? await readJob(db, card.jobId) : null;
  const link = cardUrl(services.publicUrl, project.name, id);
  const idle = card.column === "backlog" || card.column === "done";
  const [thread, secrets] =
    job || row.shownWait ? [await readThread(db, project.name, id), await knownSecrets(services)] : [[], []];
  const reports = thread.filter(({ jobId }) => jobId === job?.id);
  const replies = repliesIn(reports, thread, "issue", secrets).map(({ key, text }) => ({ key, text }));
  const delivered = job?.merged
    ? job.activity.outcome !== undefined && card.delivery?.state === "delivered"
    : row.delivered !== null || (card.column === "done" && job?.activity.outcome === "unchanged");
  // An issue that people closed themselves is not the factory's work.
  const isOurs = card.column !== "done" || (job !== null && isFinished(job));
  // An issue that the factory has never moved is left where people have put it.
  const isUntouched = card.column === "backlog" && row.shownStatus === null && !job;
  const status = isOurs && !isUntouched && services.tracker.board?.statuses && project.columns[card.column];
  return {
    card,
    row,
    link,
    thread,
    labelled: idle ? false : job?.ending || job?.merged ? null : true,
    shows: {
      label: isOurs ? (issueLabels[card.column] ?? null) : null,
      progress: progressText(card, row, job, link),
      wait: job && waitOf(services, job, link, (key) => askedUnder(key, thread, secrets)),
      ...(replies.length > 0 && { replies }),
      closed: delivered,
      ...(status && { status }),
    },
  };
}

function isShown({ row, labelled, shows }: Picture): boolean {
  const blank = row.shownDigest === null && Object.values(shows).every((part) => !part);
  return (labelled ?? row.labelled) === row.labelled && (blank || row.shownDigest === digestOf(shows));
}

async function write(
  services: ProjectServices,
  board: IssueBoard,
  issue: Issue,
  picture: Picture,
): Promise<void> {
  const { db, project } = services;
  const { card, row, link, thread, shows } = picture;
  const { reference } = row;
  const note = (set: Partial<IssueRow>): Promise<void> => updateIssue(db, project.name, card.id, set);
  const secrets = await knownSecrets(services);

  const labelled = picture.labelled ?? isLabelled(issue);
  const wanted = [...(labelled ? [TRIGGER_LABEL] : []), ...(shows.label ? [shows.label] : [])];
  const ours = [TRIGGER_LABEL, ...Object.values(issueLabels)];
  const add = wanted.filter((label) => !issue.labels.includes(label));
  await board.relabel(
    reference,
    add,
    issue.labels.filter((label) => ours.includes(label) && !wanted.includes(label)),
  );
  if (picture.labelled !== null) await note({ labelled });

  if (shows.progress) await board.comment(reference, "progress", redact(shows.progress, secrets));
  for (const { key, text } of shows.replies ?? []) await board.comment(reference, key, text);
  if (row.shownWait && row.shownWait !== shows.wait?.key)
    await board.comment(
      reference,
      row.shownWait,
      settledText(link, askedUnder(row.shownWait, thread, secrets)),
    );
  await note({ shownWait: shows.wait?.key ?? null });
  if (shows.wait) await board.comment(reference, shows.wait.key, redact(shows.wait.text, secrets));

  if (row.shownStatus && !shows.status && card.column !== "todo") await note({ shownStatus: null });
  // It comes last, so that a status that cannot be set holds up no question.
  if (shows.status)
    await showStatus(services, board, issue, row, {
      column: card.column,
      name: shows.status,
      delivered: shows.closed,
    });
  // A status for Done takes the place of closing, also if it is an open one such as "To be tested".
  else if (shows.closed && issue.state === "open") {
    await board.close(reference);
    await note({ open: false });
  }
  if (shows.closed && card.parent !== null && (await childrenClosed(db, project.name, card.parent)))
    await markDelivered(db, project.name, card.parent, "All of its parts are delivered.");
  await note({ shownDigest: digestOf(shows) });
}

/** Brings an issue's labels, comments and state in line with its card. Hold the issue's lock. */
export async function showCard(
  services: ProjectServices,
  board: IssueBoard,
  id: number,
  force: boolean,
): Promise<void> {
  const before = await pictureOf(services, id);
  if (!before || (isShown(before) && !force)) return;
  // What people have done there since comes first, or it would be overwritten.
  const issue = await takeIn(services, board, before.row.reference);
  const picture = await pictureOf(services, id);
  if (issue && picture && !isShown(picture)) await write(services, board, issue, picture);
}
