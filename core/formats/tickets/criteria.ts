import { hasDependencyPhrase } from "./dependencies.ts";
import { itemsOf, paragraphsBeside, scenariosOf } from "./items.ts";
import { quotedLine } from "./remarks.ts";
import { headingsIn, type Section, type SectionName } from "./sections.ts";
import { isCriteriaColumn } from "./tables.ts";

const been = "(?:(?:is|are|was|has been|have been|gets?) )?";
const work = `(?:(?:the )?(?:code|changes?|feature|fix|story|work|it|pr|mr|pull request|merge request|branch) )?${been}`;

/** What people do with a change after it is written. No reviewer can see that in the code. */
const chore = new RegExp(
  `^\\W{0,3}(?:${[
    `${work}(?:peer[- ])?(?:deployed|released|shipped|merged|reviewed|approved|demoed|demonstrated|accepted|signed[- ]off)(?:\\W*$|,| (?:to|in|into|on|by|and|at|with)\\b)`,
    `(?:the )?(?:(?:jira|sprint|kanban|project) )?(?:board|ticket|issue|story|jira)(?: status)? ${been}(?:updated|moved|closed)`,
    "(?:deploy|release|merge) (?:it )?(?:to|into) (?:prod|staging|main|master)",
    "(?:update|move|close) the (?:board|ticket|issue)\\W*$",
    "(?:code|peer) review",
    "(?:live|verified|tested|checked|smoke[- ]tested) (?:in|on) (?:prod|staging)",
    "(?:at least )?(?:one|two|\\d) approvals?\\W*$",
    `(?:the )?(?:po|product owner|qa|stakeholders?) (?:has |have )?${been}(?:sign(?:ed|s)?[- ]?off|approv|accept|informed|notified)`,
    "(?:desplegad|implantad|revisad|aprobad|aprovad)[oa] (?:en|em|por|pel[oa])\\b",
  ].join("|")})`,
  "i",
);

const likeCriteria =
  /requirement|requisito|expected|accept|verif|test plan|how to test|to test|checklist|outcome/i;

/** A ticket's criteria, and remarks on what a person might have taken for some. */
export function criteriaIn(sections: readonly Section[]): { criteria: string[]; remarks: string[] } {
  const named = (name: SectionName): Section[] => sections.filter((section) => section.name === name);
  const items = (name: SectionName): string[] => named(name).flatMap(({ lines }) => itemsOf(lines));
  const elsewhere = (): string[] =>
    named("other").flatMap(({ lines }) => [
      ...scenariosOf(lines),
      ...itemsOf(lines.filter(({ columns }) => columns?.slice(0, 20).some(isCriteriaColumn))),
    ]);

  const [stated, done] = [items("criteria"), items("done")];
  const own = stated.length > 0 ? stated : elsewhere();
  const criteria = own.length > 0 ? own : done.filter((item) => !chore.test(item));
  const ofDone =
    own.length > 0
      ? done
          .slice(0, 1)
          .map(
            (first) =>
              `The Definition of Done (${quotedLine(first)}${done.length > 1 ? ` and ${done.length - 1} more` : ""}) is passed over, since the ticket has criteria of its own. Move what the review should check to those.`,
          )
      : done
          .filter((item) => chore.test(item))
          .map((item) => `${quotedLine(item)} is no criterion, since no review of the code can check it.`);
  const paragraphs = named("criteria")
    .flatMap(({ lines }) => paragraphsBeside(lines))
    .filter((text) => !hasDependencyPhrase(text))
    .map(
      (text) =>
        `${quotedLine(text)} is no criterion, since it is not in the list. Make it an item if it is one.`,
    );
  const headings = named("other")
    .flatMap(headingsIn)
    .filter((text) => /crit[eé]ri/i.test(text) || (criteria.length === 0 && likeCriteria.test(text)))
    .map(
      (text) => `${quotedLine(text)} is not read as criteria. If it has them, call it "Acceptance criteria".`,
    );
  const doubtful = stated.flatMap((item) => {
    if (/<tr\b.*<tr\b|\S\t\S.*\t/is.test(item.slice(0, 2000)))
      return `${quotedLine(item)} is one criterion. If it is a table, write it in Markdown, or as a list.`;
    // A longer one may well be about the product.
    return item.length <= 25 && chore.test(item)
      ? `${quotedLine(item)} is a criterion, but no review of the code can check it. Move it under "Definition of Done".`
      : [];
  });
  return { criteria, remarks: [...doubtful, ...ofDone, ...paragraphs, ...headings] };
}
