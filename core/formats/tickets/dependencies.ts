import type { Line } from "./lines.ts";

const frontMatterKey = /^["']?(?:depends[_ -]?on|blocked[_ -]?by)["']?\s*:(.*)$/is;
/** At the start of a line or a sentence, so that "no longer depends on #3" is no dependency. */
const phrase =
  /(?:^|[.;] )[*_]{0,3}(?:depends[ _-]on|blocked[ _-]by|depende de|bloquead[oa] por)[*_:\s]{1,10}/gi;
/** One card of a list such as `#3 (login), #4 and [#5](…)`. */
const reference =
  /(?:[\s,&*_]|and\b|y\b|e\b){0,10}(?:(?:card|issue|ticket)s? )?\[?#(\d{1,9})(?![\p{L}\d])\]?(?: ?\([^()]{0,300}\))?/iuy;

/** The cards named at the start of `text`. `other/repo#3` is not one of this board's. */
function referencesAt(text: string, start: number): number[] {
  const cards: number[] = [];
  reference.lastIndex = start;
  for (let found = reference.exec(text); found; found = reference.exec(text)) cards.push(Number(found[1]));
  return cards;
}

export function dependenciesInText({ kind, text }: Line): number[] {
  if (kind === "code" || !text.includes("#")) return [];
  return [...text.matchAll(phrase)].flatMap(({ index, 0: words }) =>
    referencesAt(text, index + words.length),
  );
}

/** What follows each "Depends on" of a line, up to the next. */
export const afterPhrases = ({ kind, text }: Line): string[] =>
  kind === "code" ? [] : text.split(phrase).slice(1);

/** For lines under a heading that says "Depends on". */
export function dependenciesListed({ kind, text }: Line): number[] {
  return kind === "code" ? [] : referencesAt(text, 0);
}

function numbersIn(value: string): number[] {
  const words = value.replace(/(?:^|\s)#(?!\d).*/s, "").split(/[\s,[\]"']+/);
  return words.filter((word) => /^#?\d{1,9}$/.test(word)).map((word) => Number(word.replace("#", "")));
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

export const dependenciesInFrontMatter = (lines: readonly string[]): number[] =>
  frontMatterValues(lines).flatMap(numbersIn);
