import { columnLabels, columns, short } from "../core/contracts/card.ts";
import type { Check } from "../core/contracts/check.ts";
import type { CardDetail, CardView, JobDetail, StepView } from "../core/contracts/views.ts";
import { indented, table } from "./output.ts";

const firstLine = (text: string): string => text.split("\n")[0] ?? "";
export const statusOf = (card: CardView): string =>
  [card.job?.status, card.blocked].filter(Boolean).join("\n");

export function renderCard(card: CardView): string {
  const { project, id, title, column, job } = card;
  const heading = `${project} #${id}  ${title}  [${columnLabels[column]}]`;
  const wait = job?.wait ?? job?.offer;
  if (!wait) return [heading, statusOf(card)].filter(Boolean).join("\n");
  const options = wait.options.map(({ key, label }) => [`beeverforge answer ${project} ${id} ${key}`, label]);
  return `${heading}\n\n${wait.message}\n\n${indented(table(options))}`;
}

export function renderBoard(cards: CardView[]): string {
  const ordered = cards.toSorted((a, b) => columns.indexOf(a.column) - columns.indexOf(b.column));
  const rows = ordered.map((card) => [
    `#${card.id}`,
    columnLabels[card.column],
    card.title.slice(0, 50),
    firstLine(statusOf(card)),
  ]);
  return table(rows, "The board is empty.");
}

function stepRow({ startedAt, endedAt, state, name, summary }: StepView): string[] {
  const seconds = endedAt ? `${((Date.parse(endedAt) - Date.parse(startedAt)) / 1000).toFixed(1)} s` : "";
  return [new Date(startedAt).toLocaleTimeString("en-GB"), state, name, seconds, firstLine(summary)];
}

function jobSections(job: JobDetail): string[] {
  const cost = job.costUsd === null ? "unknown" : `$${job.costUsd.toFixed(2)}`;
  const facts = [
    ["Job", `${job.id}, stage ${job.stage}, cost ${cost}`],
    ...(job.head ? [["Head", short(job.head)]] : []),
    ...(job.pullRequest && !job.merged ? [["Branch", job.pullRequest.url ?? job.branch]] : []),
    ...job.gateRemarks.map((remark) => ["Gates", remark]),
    ...(job.review ? [["Review", `${job.review.verdict}  ${firstLine(job.review.summary)}`]] : []),
    ...job.environments.map(({ name, confirmed }) => [
      "Reached",
      confirmed ? name : `${name} (version unconfirmed)`,
    ]),
    ...(job.release ? [["Release", job.release.tag]] : []),
    ...job.warnings.map((warning) => ["Warning", warning]),
  ];
  return [table(facts), table(job.steps.map(stepRow))];
}

/** The card, with the hosts that its boxes were kept from. */
export function renderSettled(card: CardDetail): string {
  // The brackets of an IPv6 address mean something to a shell.
  const word = (host: string): string => (host.includes("[") ? `'${host}'` : host);
  const commands = card.job?.blockedHosts?.map(
    (host) => `beeverforge project allow-host ${card.project} ${word(host)}`,
  );
  if (!commands?.length) return renderCard(card);
  return `${renderCard(card)}\n\nIts boxes were kept from these hosts. An operator can allow each:\n\n${indented(commands.join("\n"))}`;
}

export function renderDetail(card: CardDetail): string {
  const earlier = card.earlierJobs.map(({ id, status }) => `Earlier job ${id}: ${firstLine(status)}`);
  return [renderSettled(card), card.url, ...(card.job ? jobSections(card.job) : []), earlier.join("\n")]
    .filter(Boolean)
    .join("\n\n");
}

export const renderChecks = (checks: Check[]): string =>
  checks
    .map(({ status, name, message, remedy }) => {
      const text = [`${name}: ${message}`, remedy].filter(Boolean).join("\n");
      return status.padEnd(9) + indented(text, " ".repeat(9)).trimStart();
    })
    .join("\n");
