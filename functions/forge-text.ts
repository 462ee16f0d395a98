import { otherName } from "../core/contracts/card.ts";
import type { PinnedJob } from "../core/contracts/jobs/job.ts";
import { marked } from "../core/formats/spend.ts";
import { disarmed, fenced, inert } from "../core/formats/text.ts";
import { evidenceOf, gateRemarks } from "../core/policy/merging/conditions.ts";
import type { IssueRow } from "../db/providers/issues.ts";

// On a forge, "@name" notifies, "#12" links and "Fixes #3" closes. Text of tickets and agents must do none of it.

const PART_UNITS = 15_000;

/** One line for a commit or a pull request's title. */
export const subjectOf = (title: string): string =>
  disarmed(inert(title).replace(/\s+/g, " ").trim().slice(0, 200));

/** A code block of bounded length. */
export function quoted(raw: string): string {
  const text = inert(raw);
  return fenced(
    text.length > PART_UNITS ? `${text.slice(0, PART_UNITS)}\n[… the rest is on the card]` : text,
  );
}

const section = (heading: string, lines: string[]): string[] =>
  lines.join("") === "" ? [] : [`## ${heading}\n\n${quoted(lines.join("\n"))}`];

function reviewLines(job: PinnedJob): string[] {
  if (job.pin.manifest.review_mode === "off") return ["Review is off."];
  const verdict = evidenceOf(job).review?.verdict;
  if (!verdict) return ["The review gave no valid verdict."];
  const criteria = job.ticket.criteria.map((text, index) => {
    const judged = verdict.criteria[index];
    return `${judged?.passed ? "passed" : "failed"}  ${text}${judged?.reason ? `\n        ${judged.reason}` : ""}`;
  });
  return [`Verdict: ${verdict.verdict}`, verdict.summary, ...criteria].filter(Boolean);
}

/** A forge shows a bare address of its own issues as a short link. Any other issue is named by its reference. */
export function ticketLink({ card, reference, url }: IssueRow): string {
  const name = otherName({ id: card, reference });
  return `Ticket: ${name ? `[${name}](${url})` : url}`;
}

/** `links` are to the card and its issue. They only refer: the issue closes when the work is delivered. */
export function pullRequestBody(job: PinnedJob, holds: string[], links: string[] = []): string {
  const { knownUsd, complete, turns, estimated } = job.spend;
  const cost = marked(`$${knownUsd.toFixed(2)}`, estimated);
  const gates = (job.gates.validation?.gates ?? []).map(
    ({ name, status, blocking }) =>
      `${status === "passed" ? "passed" : "failed"}  ${name}${blocking ? "" : " (advisory)"}`,
  );
  const atLeast = knownUsd > 0 ? `, at least ${cost}` : "";
  const sections = [
    ...section("Why this needs a person", holds),
    ...section("Plan", job.assignment.plan ? [job.assignment.plan] : []),
    ...section("Gates", [...gates, ...gateRemarks(job)]),
    ...section("Review", reviewLines(job)),
  ];
  return [
    `Card ${job.card} of ${job.project}, at ${job.head}.`,
    ...links,
    // A code block is not enough where a person can squash by hand, with this text as the message.
    ...(links.length > 0 ? sections.map(disarmed) : sections),
    `## Cost\n\n${complete ? cost : `Unknown${atLeast}`}, in ${turns} ${turns === 1 ? "turn" : "turns"}.`,
  ].join("\n\n");
}
