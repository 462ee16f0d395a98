import type { CardName } from "../../contracts/card.ts";
import type { Line } from "./lines.ts";

const frontMatterKey = /^["']?(?:depends[_ -]?on|blocked[_ -]?by)["']?\s*:(.*)$/is;
/** At the start of a line or a sentence, so that "no longer depends on #3" is no dependency. */
const phrase =
  /(?:^|[.;] )[*_]{0,3}(?:depends[ _-]on|blocked[ _-]by|depende de|bloquead[oa] por)[*_:\s]{1,10}/gi;
/** An issue's reference in the form `ENG-12`. */
const ISSUE = String.raw`[a-z][a-z\d_]{0,29}-\d{1,9}`;
/** One entry of a list such as `#3 (login), ENG-4 and [#5](…)`. */
const entry = new RegExp(
  String.raw`(?:[\s,&*_]|(?:and|y|e)\b(?!-)){0,10}(?:(?:card|issue|ticket)s? )?\[?(?:#(\d{1,9})|(${ISSUE}))(?![\p{L}\d])\]?(?: ?\([^()]{0,300}\))?`,
  "iuy",
);
const wholeReference = new RegExp(`^${ISSUE}$`, "i");

/** A card's number, or an issue's reference in upper case. */
type Named = number | string;

export const isReference = (word: string): boolean => wholeReference.test(word);

/** How a ticket names this card as a dependency, so that the people who read the ticket can follow it. */
export const dependencyName = ({ id, reference }: CardName): string =>
  reference && isReference(reference) ? reference : `#${id}`;

/** What is named at the start of `text`. `other/repo#3` is not one of this board's cards. */
function referencesAt(text: string, start: number): Named[] {
  const named: Named[] = [];
  entry.lastIndex = start;
  for (let found = entry.exec(text); found; found = entry.exec(text))
    named.push(found[2]?.toUpperCase() ?? Number(found[1]));
  return named;
}

export function dependenciesInText({ kind, text }: Line): Named[] {
  if (kind === "code" || !/[#-]\d/.test(text)) return [];
  return [...text.matchAll(phrase)].flatMap(({ index, 0: words }) =>
    referencesAt(text, index + words.length),
  );
}

/** What follows each "Depends on" of a line, up to the next. */
export const afterPhrases = ({ kind, text }: Line): string[] =>
  kind === "code" ? [] : text.split(phrase).slice(1);

/** For lines under a heading that says "Depends on". */
export function dependenciesListed({ kind, text }: Line): Named[] {
  return kind === "code" ? [] : referencesAt(text, 0);
}

function namesIn(value: string): Named[] {
  const words = value.replace(/(?:^|\s)#(?!\d).*/s, "").split(/[\s,[\]"']+/);
  const numbers = words
    .filter((word) => /^#?\d{1,9}$/.test(word))
    .map((word) => Number(word.replace("#", "")));
  return [...numbers, ...words.filter(isReference).map((word) => word.toUpperCase())];
}

/** Not read as YAML, in which `[#3, #4]` is an error, and so is another key's stray colon. */
export function frontMatterValues(lines: readonly string[]): string[] {
  let inValue = false;
  return lines.flatMap((line) => {
    const value = frontMatterKey.exec(line)?.[1];
    inValue = value !== undefined || (inValue && /^(?:[\s\]#-]|$)/.test(line));
    return inValue ? (value ?? line) : [];
  });
}

export const dependenciesInFrontMatter = (lines: readonly string[]): Named[] =>
  frontMatterValues(lines).flatMap(namesIn);
