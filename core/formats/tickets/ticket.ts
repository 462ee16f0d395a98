import type { Ticket as Written } from "../../contracts/card.ts";
import { limits } from "../../contracts/limits.ts";
import type { PlanApproval } from "../../contracts/projects/manifest.ts";
import { Refusal } from "../../contracts/refusal.ts";
import { byteLength, inert, sameText, storable } from "../text.ts";
import { baseBranchRemarks } from "./base-key.ts";
import { criteriaIn } from "./criteria.ts";
import {
  afterPhrases,
  dependenciesInFrontMatter,
  dependenciesInText,
  dependenciesListed,
  frontMatterValues,
} from "./dependencies.ts";
import type { Home } from "./issue-links.ts";
import { itemsOf, proseOf } from "./items.ts";
import { type Line, readLines } from "./lines.ts";
import { fewRemarks } from "./remarks.ts";
import { type Section, type SectionName, sectionsOf } from "./sections.ts";

export interface Ticket {
  objective: string;
  criteria: string[];
  inScope: string[];
  outOfScope: string[];
  dependsOn: number[];
  /** References such as `ENG-12`. They count only where the project's tracker has issues that are called so. */
  dependsOnIssues: string[];
  /** What was passed over, and might have been meant as a criterion or a dependency. */
  remarks: string[];
}

/** Whether two tickets differ by no more than storing them does. */
export const sameTicket = (one: Written, other: Written): boolean =>
  storable(one.title) === storable(other.title) && sameText(storable(one.body), storable(other.body));

/** A title as it is stored: one line, and empty if nothing of it can be seen. */
export const tidyTitle = (title: string): string =>
  /[^\s\p{Cf}]/u.test(title) ? title.replace(/\s+/g, " ").trim() : "";

export function splitFrontMatter(lines: string[]): { frontMatter: string[]; markdown: string[] } {
  const start = lines.findIndex((line) => line.trim() !== "");
  const end = lines.findIndex((line, index) => index > start && /^(?:---|\.\.\.)$/.test(line.trim()));
  const margin = lines[start]?.indexOf("-");
  const frontMatter = lines.slice(start + 1, end).map((line) => line.slice(margin));
  // A ticket may also just begin with a rule.
  const firstKey = frontMatter.find((line) => line.trim() !== "" && !line.startsWith("#")) ?? "";
  const isFrontMatter = lines[start]?.trim() === "---" && end !== -1 && /^["']?[\w -]+["']?:/.test(firstKey);
  return isFrontMatter
    ? { frontMatter, markdown: lines.slice(end + 1) }
    : { frontMatter: [], markdown: lines };
}

function upTo(lines: readonly Line[], isPast: (line: Line) => boolean): readonly Line[] {
  const end = lines.findIndex(isPast);
  return end === -1 ? lines : lines.slice(0, end);
}

function statedObjective({ lines, inline }: Section): string {
  return proseOf(upTo(lines, ({ kind }) => kind === "heading" || (inline && kind === "blank")));
}

function firstHeadingOrParagraph(sections: readonly Section[]): string {
  const lines = sections.flatMap((section) => [...section.lines, null]);
  const start = lines.findIndex((line) => line !== null && line.kind !== "code" && line.text !== "");
  const first = lines[start];
  if (!first || first.kind === "heading") return first?.text ?? "";
  const end = lines.findIndex((line, index) => index > start && line?.kind !== "text");
  return lines
    .slice(start, end)
    .map((line) => line?.text)
    .join(" ");
}

function structureOf(body: string): { frontMatter: string[]; lines: Line[]; sections: Section[] } {
  const text = inert(storable(body))
    .replace(/[\ufeff\u200b]/g, "")
    .replace(/[\u00a0\u202f]/g, " ");
  const { frontMatter, markdown } = splitFrontMatter(text.split("\n"));
  const lines = readLines(markdown);
  const sections = sectionsOf(lines);
  return { frontMatter, lines, sections };
}

export interface DependencyText {
  text: string;
  frontMatter: boolean;
}

/** What a ticket says in each place where it may name dependencies. */
export function dependencyTexts(body: string): DependencyText[] {
  const { frontMatter, lines, sections } = structureOf(body);
  const listed = sections.flatMap((it) => (it.name === "dependencies" ? it.lines : []));
  const prose = [
    ...lines.flatMap(afterPhrases),
    ...listed.flatMap((it) => (it.kind === "code" ? [] : it.text)),
  ];
  return [
    ...frontMatterValues(frontMatter).map((text) => ({ text, frontMatter: true })),
    ...prose.map((text) => ({ text, frontMatter: false })),
  ];
}

export const frontMatterOf = (body: string): string[] => structureOf(body).frontMatter;

/** What the front matter says of `plan_approval`. Whatever is not clearly a no counts as a yes. */
export function planApprovalOf(body: string): PlanApproval | null {
  const values = frontMatterOf(body).map(
    (line) => /^["']?plan[_ -]?approval["']?\s*:\s*["']?([^\s"'#]*)/i.exec(line)?.[1],
  );
  const value = values.findLast(Boolean);
  if (!value) return null;
  return /^(?:never|no|false|off)$/i.test(value) ? "never" : "always";
}

/**
 * Finds a ticket's objective, criteria, scope and dependencies. Any Markdown is a ticket. Without `home`, no link
 * is known to be to one of the project's own issues.
 *
 * @example
 * parseTicket("Acceptance criteria:\n- It adds up", "Fix the total").criteria; // ["It adds up"]
 */
export function parseTicket(body: string, title?: string, home?: Home): Ticket {
  if (byteLength(body) > limits.ticketBytes) {
    throw new Refusal(
      "too_large",
      `The ticket is larger than the limit of ${limits.ticketBytes / 1024 / 1024} MB.`,
      "Shorten it. Put logs and data in the repository, and name their paths in the ticket.",
    ).at("body");
  }
  const { frontMatter, lines, sections } = structureOf(body);
  const all = (name: SectionName): Section[] => sections.filter((section) => section.name === name);
  const items = (name: SectionName): string[] => all(name).flatMap((section) => itemsOf(section.lines));

  const { criteria, remarks } = criteriaIn(sections);
  const dependencies = [
    ...new Set([
      ...dependenciesInFrontMatter(frontMatter, home),
      ...lines.flatMap((line) => dependenciesInText(line, home)),
      ...all("dependencies").flatMap((section) =>
        section.lines.flatMap((line) => dependenciesListed(line, home)),
      ),
    ]),
  ];
  return {
    objective:
      all("objective").map(statedObjective).find(Boolean) ||
      title?.trim() ||
      firstHeadingOrParagraph(sections),
    criteria,
    inScope: items("inScope"),
    outOfScope: items("outOfScope"),
    dependsOn: dependencies.filter((it) => typeof it === "number").filter((card) => card > 0),
    dependsOnIssues: dependencies.filter((it) => typeof it === "string"),
    remarks: fewRemarks([
      ...baseBranchRemarks(frontMatter, lines),
      ...remarks,
      ...dependencies.flatMap((it) => (typeof it === "object" ? it.remark : [])),
    ]),
  };
}
