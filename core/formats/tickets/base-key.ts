import type { Line } from "./lines.ts";
import { quotedLine } from "./remarks.ts";

/** How front matter names the base branch. */
export const BASE_KEY = /^["']?(?:(?:base|target)[_ -]?branch|base)["']?\s*:/i;

const NAMES_BASE = /^\W{0,3}(?:(?:base|target)[_ -]branch(?:\W{0,3}:|\W*$))/i;

/** A branch that is named where it is not read, so that the pull request would go elsewhere. */
export function baseBranchRemarks(frontMatter: string[], lines: Line[]): string[] {
  if (frontMatter.some((line) => BASE_KEY.test(line) && /:\s*[^\s#]/.test(line))) return [];
  return [
    ...frontMatter.filter((line) => /^["']?(?:branch|target)["']?\s*:/i.test(line)),
    ...frontMatter.filter(
      (line, index) => BASE_KEY.test(line) && /^\s+[^\s#]|^- /.test(frontMatter[index + 1] ?? ""),
    ),
    ...lines.flatMap(({ kind, text }) => (kind !== "code" && NAMES_BASE.test(text) ? text : [])),
  ].map(
    (text) =>
      `${quotedLine(text)} sets no base branch. To set one, write base_branch: NAME on one line of the front matter.`,
  );
}
