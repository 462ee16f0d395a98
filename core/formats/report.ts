import { z } from "zod";
import type { Report } from "../contracts/jobs/verdicts.ts";
import { locateAnswer } from "./answer.ts";
import { inert } from "./text.ts";

const SUMMARY_UNITS = 10_000;
const LAST_WORDS_UNITS = 4000;
const CAVEAT_UNITS = 1000;
const TITLE_UNITS = 200;
/** For a pull request template, blank or filled in. */
export const TEMPLATE_UNITS = 20_000;
export const MOST_CAVEATS = 20;
const MOST_REPLIES = 200;

const fields = {
  title: z.string().nullish(),
  summary: z.string().nullish(),
  filled_template: z.string().nullish(),
  caveats: z.array(z.string()).nullish(),
  question: z.string().nullish(),
  replies: z.array(z.object({ id: z.union([z.string(), z.number()]), text: z.string() })).nullish(),
};
/** A title alone is also what the agent may have quoted from a file, so it counts only without other keys. */
const reportSchema = z.looseObject(fields).refine((given) => {
  const keys = Object.keys(given);
  return keys.join() === "title" || keys.some((key) => key !== "title" && key in fields);
});

const warningSchema = z.object({
  caveats: z.union([z.array(z.string()).min(1), z.string().transform((it) => [it])]),
});

const saysNothing = /^(?:none|n\/a|null|no (?:caveats?|questions?))?\.?$/i;

const cut = (text: string, units: number): string =>
  (text.length > units ? `${text.slice(0, units)}…` : text).toWellFormed();

/**
 * The report with which a pass that writes has ended. `clean` takes secrets out, which JSON's escapes may have hidden.
 *
 * @example
 * readReport('Done.\n{"caveats": ["The API changes"]}', (text) => text).summary; // "Done."
 */
export function readReport(answer: string, clean: (text: string) => string): Report {
  const text = (raw: string | null | undefined, units: number): string =>
    cut(clean(inert(raw ?? "")).trim(), units);
  const line = (raw: string | null | undefined, units: number): string =>
    text(raw, units).replace(/\s+/g, " ");
  const lastWords = (raw: string): string => {
    const all = clean(inert(raw)).trim();
    return all.length > LAST_WORDS_UNITS ? `…${all.slice(-LAST_WORDS_UNITS)}`.toWellFormed() : all;
  };

  const caveatsOf = (given: string[] | null | undefined): string[] | null =>
    given
      ?.map((it) => line(it, CAVEAT_UNITS))
      .filter((it) => !saysNothing.test(it))
      .slice(0, MOST_CAVEATS) ?? null;

  const found = locateAnswer(answer, reportSchema);
  if (!found) {
    // A slip in the report's form must not silence a warning.
    const caveats = caveatsOf(locateAnswer(answer, warningSchema)?.value.caveats);
    return { title: null, summary: lastWords(answer), caveats, question: null, replies: [], plain: true };
  }
  const { value, start } = found;
  const question = text(value.question, SUMMARY_UNITS);
  const filledTemplate = text(value.filled_template, TEMPLATE_UNITS);
  return {
    title: line(value.title, TITLE_UNITS) || null,
    summary:
      text(value.summary, SUMMARY_UNITS) || lastWords(answer.slice(0, start).replace(/```\w*\s*$/, "")),
    ...(filledTemplate && { filledTemplate }),
    caveats: caveatsOf(value.caveats),
    question: saysNothing.test(question) ? null : question,
    replies: (value.replies ?? [])
      .slice(0, MOST_REPLIES)
      .map(({ id, text: reply }) => ({ id: line(String(id), 100), text: text(reply, SUMMARY_UNITS) })),
    plain: false,
  };
}

/** An agent that changes nothing and ends on a question has asked one, also without the JSON object. */
export function asQuestion(report: Report): Report {
  const lastParagraph = report.summary.split(/\n\s*\n(?!\s*(?:[-*]|\d+[.)]) )/).at(-1) ?? "";
  const asks = report.plain && /[?？][)*_"']*(?:\s|$)/.test(lastParagraph);
  return asks ? { ...report, summary: "", question: report.summary } : report;
}
