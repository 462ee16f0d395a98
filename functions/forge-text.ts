import { otherName } from "../core/contracts/card.ts";
import type { PinnedJob } from "../core/contracts/jobs/job.ts";
import { describeFinding } from "../core/contracts/jobs/verdicts.ts";
import { limits } from "../core/contracts/limits.ts";
import { marked } from "../core/formats/spend.ts";
import { disarmed, fenced, inert } from "../core/formats/text.ts";
import { evidenceOf, gateRemarks } from "../core/policy/merging/conditions.ts";
import type { IssueRow } from "../db/providers/issues.ts";

// On a forge, "@name" notifies, "#12" links and "Fixes #3" closes. Text of tickets and agents must do none of it.

const PART_UNITS = 15_000;
/** GitHub takes 65,536 characters as a pull request's text. If it has more, each part gets less room. */
const BODY_UNITS = 64_000;
const CUT = `\n\n[The comment was cut here. A message has at most ${limits.messageUnits.toLocaleString("en")} characters.]`;

/** A comment's text as a thread can hold it. */
export const asMessage = (text: string): string =>
  text.length > limits.messageUnits ? text.slice(0, limits.messageUnits - CUT.length) + CUT : text;

/** One line for a commit or a pull request's title. */
export const subjectOf = (title: string): string =>
  disarmed(inert(title).replace(/\s+/g, " ").trim().slice(0, 200));

/** A code block of bounded length. */
export function quoted(raw: string, units = PART_UNITS): string {
  const text = inert(raw);
  return fenced(text.length > units ? `${text.slice(0, units)}\n[… the rest is on the card]` : text);
}

/** What an agent has said, as a comment may show it. Redact it first. */
export const agentsWords = (text: string): string => disarmed(quoted(text));

type Section = [heading: string, lines: string[]];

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
  const { report } = job.change;
  const findings = evidenceOf(job).review?.verdict?.findings ?? [];
  const fromAgent: Section[] = [
    ["Summary, in the agent's words", [report?.summary ?? ""]],
    ["Updates, in the agent's words", (report?.updates ?? []).map((it) => `- ${it}`)],
    ["Caveats, in the agent's words", (report?.caveats ?? []).map((it) => `- ${it}`)],
  ];
  const fromFactory: Section[] = [
    ["Why this needs a person", holds],
    ["Plan", [job.assignment.plan ?? ""]],
    ["Gates", [...gates, ...gateRemarks(job)]],
    ["Review", reviewLines(job)],
    ["Findings, in the reviewing agent's words", findings.map(describeFinding)],
  ];

  function within(units: number): string {
    const shown = (sections: Section[]): string[] =>
      sections
        .filter(([, lines]) => lines.join("") !== "")
        .map(([heading, lines]) => `## ${heading}\n\n${quoted(lines.join("\n"), units)}`)
        // A code block is not enough where a person can squash by hand, with this text as the message.
        .map((text) => (links.length > 0 ? disarmed(text) : text));
    const body = [
      ...shown(fromAgent),
      `Card ${job.card} of ${job.project}, at ${job.head}.`,
      ...links,
      ...shown(fromFactory),
      `## Cost\n\n${complete ? cost : `Unknown${atLeast}`}, in ${turns} ${turns === 1 ? "turn" : "turns"}.`,
    ].join("\n\n");
    return body.length > BODY_UNITS && units > 1000 ? within(Math.floor(units / 2)) : body;
  }
  return within(PART_UNITS);
}
