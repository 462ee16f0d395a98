import { Refusal, type RefusalCode } from "../../contracts/refusal.ts";
import { inert, storable } from "../text.ts";

export interface Problem {
  line: number;
  message: string;
  remedy: string;
}

const mostProblemsShown = 20;
const longestQuote = 60;

/** A piece of the manifest, short and safe enough to stand in a message. */
export function quoted(text: string): string {
  const short = text.length > longestQuote ? `${text.slice(0, longestQuote)}…` : text;
  // In pasted text, a character that cannot be seen is often the whole fault.
  return inert(JSON.stringify(storable(short))).replace(
    /[\u00a0\u2000-\u200f\u202f\u2060\u3000\ufeff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** One refusal for all the problems, in the order of their lines. */
export function refusalFor(problems: readonly Problem[], code: RefusalCode = "invalid"): Refusal {
  const shown = problems.toSorted((a, b) => a.line - b.line).slice(0, mostProblemsShown);
  const list = (part: "message" | "remedy"): string[] => [
    ...new Set(shown.map((problem) => `line ${problem.line}: ${problem[part]}`)),
  ];
  const hidden = problems.length - shown.length;
  const messages = [...list("message"), ...(hidden > 0 ? [`…and ${hidden} more.`] : [])];
  const remedies = new Set(shown.map(({ remedy }) => remedy));
  return new Refusal(
    code,
    `The manifest cannot be loaded.\n${messages.map((message) => `  ${message}`).join("\n")}`,
    remedies.size === 1 ? [...remedies].join("") : list("remedy").join("\n"),
  );
}
