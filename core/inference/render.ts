import { stringify } from "yaml";
import type { DraftLine } from "../contracts/projects/onboarding.ts";

const scalar = (text: string): string => stringify(text, { lineWidth: 0, blockQuote: false }).trimEnd();

/** A reason may hold a file's name, which must not end the comment. */
const comment = (text: string): string => `  # ${text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ")}`;

/** The manifest's text, with each line's reason above it. */
export function renderDraft(lines: DraftLine[]): string {
  const setup = lines
    .filter(({ key }) => key === "setup")
    .flatMap(({ command, reason }) => [comment(reason), `  - ${scalar(command)}`]);
  const gates = lines
    .filter(({ key }) => key !== "setup")
    .flatMap(({ key, command, report, reason }) => [
      comment(reason),
      ...(report
        ? [`  ${key}:`, `    command: ${scalar(command)}`, `    report: ${scalar(report)}`]
        : [`  ${key}: ${scalar(command)}`]),
    ]);
  const missing = [comment("No job starts until this names the command that runs the tests."), "  test:"];
  const sections = [
    ["version: 1"],
    setup.length > 0 ? ["setup:", ...setup] : [],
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
