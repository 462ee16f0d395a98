import type { AttachmentView, EntryView, ThreadView } from "../core/contracts/thread.ts";
import type { CardDetail, JobDetail } from "../core/contracts/views.ts";
import { sizeInWords } from "../core/formats/attachments.ts";
import { inert } from "../core/formats/text.ts";
import { indented, table } from "./output.ts";
import { moment } from "./render.ts";
import { oneLine, paint, shortened } from "./style.ts";

const LATEST_ENTRIES = 3;

const places = {
  factory: "",
  answer: " with an answer",
  issue: " on the issue",
  pull: " on the pull request",
};
const severityStyles = { blocker: "red", major: "yellow", minor: "dim" } as const;

/** Every line of somebody's words is marked, so that none can pass for one of the factory's own. */
const quoted = (text: string): string => inert(text).trim().replace(/^/gm, "  │ ");

const lines = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join("\n");
const listed = (title: string, items: string[] = []): string =>
  items.length > 0 ? lines(`${title}:`, ...items.map((it) => `- ${it}`)) : "";

function deed({ kind, author, via, role, requestsChanges }: EntryView): string {
  const [who, where] = [oneLine(author ?? ""), via ? places[via] : ""];
  if (kind === "message") return `${who} ${requestsChanges ? "requested changes" : "wrote"}${where}`;
  if (kind === "quote") return `${who}, who has no write access, wrote${where}`;
  if (kind === "edit") return who ? `${who} edited the ticket` : "The ticket was edited";
  if (kind === "plan") return who ? `${who} edited the plan` : "The agent proposed a plan";
  return `The agent ${kind === "question" ? "asked" : "reported"}${role ? ` (${role})` : ""}`;
}

const wordsOf = ({ kind, title, text, caveats, criteria, children = [], replies = [] }: EntryView): string =>
  lines(
    kind === "edit" ? undefined : title,
    text,
    listed("Caveats", caveats),
    listed("Criteria", criteria),
    ...children.map((child) => lines(`A card of its own: ${child.title}`, child.body)),
    ...replies.map((reply) => `To entry ${reply.id}: ${reply.text}`),
  );

export const renderAttachments = (attachments: AttachmentView[]): string =>
  table(
    attachments.map(({ id, name, mime, bytes, problem }) => [
      String(id),
      name,
      problem ? paint("yellow", `Not kept. ${problem}`) : `${mime}, ${sizeInWords(bytes)}`,
    ]),
  );

const attachmentSection = (attachments: AttachmentView[]): string =>
  attachments.length > 0 ? lines(paint("bold", "Attachments"), indented(renderAttachments(attachments))) : "";

function renderEntry(entry: EntryView, attachments: AttachmentView[]): string {
  const { id, at, place, pending, deliveredAt, deliveredTo } = entry;
  const files = attachments.filter((it) => it.entry === id).map(({ name }) => name);
  const fate = pending ?? (deliveredAt && `Delivered to the ${deliveredTo} pass at ${moment(deliveredAt)}.`);
  return lines(
    `${paint("bold", deed(entry))}  ${paint("dim", `${moment(at)}, entry ${id}`)}`,
    place && `  About ${oneLine(place)}`,
    wordsOf(entry) && quoted(wordsOf(entry)),
    files.length > 0 && `  Attached: ${files.join(", ")}`,
    fate && `  ${paint("dim", fate)}`,
  );
}

export const renderThread = ({ entries, attachments }: ThreadView): string =>
  [...entries.map((entry) => renderEntry(entry, attachments)), attachmentSection(attachments)]
    .filter(Boolean)
    .join("\n\n") || "Nobody has written yet.";

function reportSection({ report }: JobDetail): string {
  if (!report) return "";
  const words = lines(report.title, report.summary, ...report.updates.map((it) => `Later: ${it}`));
  if (!words && report.caveats.length === 0) return "";
  return lines(
    paint("bold", "The agent's report, in its own words, which nothing has checked"),
    words && quoted(words),
    report.caveats.length > 0 && paint("yellow", quoted(listed("Caveats", report.caveats))),
  );
}

function findingsSection({ review }: JobDetail): string {
  if (!review?.findings.length) return "";
  return lines(
    paint("bold", "The review's findings"),
    ...review.findings.flatMap(({ severity, file, line, text }) => [
      `  ${paint(severityStyles[severity], severity)} ${oneLine(file)}${line ? `:${line}` : ""}`,
      quoted(text),
    ]),
  );
}

function latestSection({ project, id }: CardDetail, { entries }: ThreadView): string {
  if (entries.length === 0) return "";
  const rows = entries
    .slice(-LATEST_ENTRIES)
    .map((entry) => [moment(entry.at), deed(entry), shortened(entry.text, 100)]);
  const title = `The thread's latest. Read all of it with: beeverforge card thread ${project} ${id}`;
  return lines(paint("bold", title), indented(table(rows)));
}

/** What people and agents have said, for `card show`. */
export const renderSaid = (card: CardDetail, thread: ThreadView): string =>
  [
    card.job && reportSection(card.job),
    card.job && findingsSection(card.job),
    latestSection(card, thread),
    attachmentSection(thread.attachments),
  ]
    .filter(Boolean)
    .join("\n\n");
