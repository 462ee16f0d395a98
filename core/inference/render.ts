import { stringify } from "yaml";
import type { DraftLine } from "../contracts/projects/onboarding.ts";

/** A text as a YAML value at this depth. A script of several lines stays readable. */
function scalar(text: string, indent: string): string {
  const isScript = /^\S.*\n/.test(text) && /\S$/.test(text) && !/[^\S \n\t]|^```/m.test(text);
  if (isScript) return `|-\n${text.replace(/^(?=.)/gm, `${indent}  `)}`;
  // The manifest's reader takes a no-break space for a space, and curly quotes for a slip.
  if (!/^[ -~]*$/.test(text))
    return JSON.stringify(text).replace(
      /[^\S ]|[\x7f-\x9f]/g,
      (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
  return stringify([text], { lineWidth: 0, blockQuote: false }).slice(2).trimEnd();
}

/** A reason may hold a file's name, which must not end the comment. */
const comment = (text: string, indent = "  "): string =>
  `${indent}# ${text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]+/gu, " ")}`;

function gate({ key, command, report, advisory }: DraftLine): string[] {
  if (!report && !advisory) return [`  ${key}: ${scalar(command, "  ")}`];
  return [
    `  ${key}:`,
    `    command: ${scalar(command, "    ")}`,
    ...(report ? [`    report: ${scalar(report, "    ")}`] : []),
    ...(advisory ? ["    advisory: true"] : []),
  ];
}

const item = ({ command }: DraftLine): string[] => [`  - ${scalar(command, "  ")}`];

function variable({ command }: DraftLine): string[] {
  const [name = "", ...value] = command.split("=");
  return [`  ${scalar(name, "")}: ${scalar(value.join("="), "  ")}`];
}

const lists = { env: variable, setup: item, after_checkout: item };

/** The manifest's text, with each line's reason above it. */
export function renderDraft(lines: DraftLine[], heading: string[]): string {
  const before = Object.entries(lists).map(([name, write]) => {
    const own = lines.filter(({ key }) => key === name).flatMap((it) => [comment(it.reason), ...write(it)]);
    return own.length > 0 ? [`${name}:`, ...own] : [];
  });
  const gates = lines
    .filter(({ key }) => !Object.hasOwn(lists, key))
    .flatMap((it) => [comment(it.reason), ...gate(it)]);
  const missing = [comment("No job starts until this names the command that runs the tests."), "  test:"];
  const sections = [
    [...heading, "version: 1"],
    ...before,
    ["validate:", ...gates, ...(lines.some(({ key }) => key === "test") ? [] : missing)],
    [
      "# A person merges each pull request. With auto, the factory merges what is green.",
      "merge_policy: human",
    ],
  ];
  return sections
    .filter((section) => section.length > 0)
    .map((section) => `${section.join("\n")}\n`)
    .join("\n");
}
