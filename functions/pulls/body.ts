import { short } from "../../core/contracts/card.ts";
import type { PinnedJob } from "../../core/contracts/jobs/job.ts";
import { describeFinding } from "../../core/contracts/jobs/verdicts.ts";
import { blockQuote, inertMarkdown, literal, withoutComments } from "../../core/formats/pulls/markdown.ts";
import { markedPart } from "../../core/formats/pulls/parts.ts";
import { withSummary } from "../../core/formats/pulls/template.ts";
import { marked } from "../../core/formats/spend.ts";
import { clipped, disarmed, inert, withoutCiSkips } from "../../core/formats/text.ts";
import { evidenceOf, gateRemarks, reviewObjection } from "../../core/policy/merging/conditions.ts";
import { describeFindings } from "../../core/policy/pages/findings.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { quoted } from "../providers/forge-text.ts";

const SECTION_UNITS = 20_000;
/** GitHub takes 65,536 characters, and people need some of them. If it has more, each section gets less room. */
const BODY_UNITS = 56_000;

interface Setting {
  holds: string[];
  /** To the card and its issue. They only refer: the issue closes when the work is delivered. */
  links: string[];
  template: string | null;
  secrets: string[];
  /** People read and edit it on a forge's page. Otherwise the panel shows it, where HTML is text. */
  onPage: boolean;
}

function reviewLines(job: PinnedJob): string[] {
  const verdict = job.pin.manifest.review_mode === "off" ? null : evidenceOf(job).review?.verdict;
  if (!verdict) return [];
  const criteria = job.ticket.criteria.map((text, index) => {
    const judged = verdict.criteria[index];
    return `${judged?.passed ? "passed" : "failed"}  ${text}${judged?.reason ? `\n        ${judged.reason}` : ""}`;
  });
  return [`Verdict: ${verdict.verdict}`, verdict.summary, ...criteria].filter(Boolean);
}

function outcome(job: PinnedJob): string {
  const gates = job.gates.validation?.gates ?? [];
  const passed = gates.filter(({ status }) => status === "passed").length;
  const review =
    job.pin.manifest.review_mode === "off"
      ? "review is off"
      : (reviewObjection(evidenceOf(job).review, job.ticket.criteria) ?? "the reviewing agent approved");
  return `${passed} of ${gates.length} ${gates.length === 1 ? "gate" : "gates"} passed on ${short(job.head)}, and ${review}.`;
}

function costOf({ spend: { knownUsd, complete, turns, estimated } }: PinnedJob): string {
  const cost = marked(`$${knownUsd.toFixed(2)}`, estimated);
  const atLeast = knownUsd > 0 ? `, at least ${cost}` : "";
  return `**Cost:** ${complete ? cost : `Unknown${atLeast}`}, in ${turns} ${turns === 1 ? "turn" : "turns"}.`;
}

/** A template may link to a heading, as in "CONTRIBUTING.md#tests". Only a number after "#" refers to an issue. */
const withAnchors = (text: string): string => text.replace(/(?<!&)#\u2060(?=[a-z])/gi, "#");

const paragraphs = (...all: (string | false)[]): string => all.filter(Boolean).join("\n\n");

/** The description, which is the agent's summary or the repository's template, and the factory's evidence below it. */
export function pullRequestBody(job: PinnedJob, setting: Setting, units = SECTION_UNITS): string {
  const { holds, links, template, secrets, onPage } = setting;
  const { summary = "", updates = [], caveats = [], filledTemplate } = job.change.report ?? {};
  const clean = (text: string): string => redact(inert(text), secrets);
  const fitted = (text: string): string => clipped(clean(text), units);
  // Even code is disarmed where a person can squash by hand, with this text as the message.
  const safe = (text: string): string => (onPage || links.length > 0 ? disarmed : withoutCiSkips)(text);
  const said = (what: string, text: string): string =>
    text && `*${what}, in the agent's words:*\n\n${blockQuote(fitted(text))}`;
  const listed = (lines: string[]): string =>
    lines.map((it) => `- ${it.replaceAll("\n", "\n  ")}`).join("\n");
  const block = (heading: string, lines: string[]): string =>
    lines.join("") && `**${heading}**\n\n${quoted(clean(lines.join("\n")), units)}`;

  const lead = said("Summary", summary);
  const filled =
    template && filledTemplate && inertMarkdown(fitted(withoutComments(filledTemplate)), template);
  const blank = template && clean(onPage ? template : withoutComments(template));
  const description = filled
    ? `*The template is filled in, in the agent's words.*\n\n${filled}`
    : blank && lead
      ? withSummary(blank, lead)
      : blank || lead;

  const reasons = holds.map((hold) => literal(clipped(clean(hold), Math.max(200, units / holds.length))));
  const gates = (job.gates.validation?.gates ?? []).map(
    ({ name, status, blocking }) =>
      `${status === "passed" ? "passed" : "failed"}  ${name}${blocking ? "" : " (advisory)"}`,
  );
  const findings = evidenceOf(job).review?.verdict?.findings ?? [];
  const previewed = evidenceOf(job).preview?.findings;
  const details = safe(
    paragraphs(
      Boolean(filled) && lead,
      block("Plan", [job.assignment.plan ?? ""]),
      block("Gates", [...gates, ...gateRemarks(job)]),
      block("Review, in the reviewing agent's words", reviewLines(job)),
      block("Findings, in the reviewing agent's words", findings.map(describeFinding)),
      costOf(job),
      `Card ${job.card} of ${job.project}, at ${job.head}.`,
    ),
  );
  const evidence = paragraphs(
    safe(said("Updates", listed(updates))),
    safe(said("Caveats", listed(caveats))),
    (description !== "" || updates.length + caveats.length > 0) && "---",
    holds.length > 0 && safe(`**Why this needs a person**\n\n${listed(reasons)}`),
    `${outcome(job)} ${links.join(" · ")}`.trim(),
    previewed ? safe(`**Preview:** ${literal(fitted(describeFindings(previewed)))}`) : false,
    onPage ? `<details>\n<summary>Details</summary>\n\n${details}\n\n</details>` : details,
  );
  const above = withAnchors(safe(description));
  const body = onPage
    ? paragraphs(markedPart("description", above), markedPart("evidence", evidence))
    : paragraphs(above, evidence);
  return body.length > BODY_UNITS && units > 500 ? pullRequestBody(job, setting, units / 2) : body;
}
