import { plainText } from "../text.ts";
import { BASE_KEY } from "./base-key.ts";
import { frontMatterOf, splitFrontMatter } from "./ticket.ts";

function branchIn(line: string): string {
  const typed = line.replace(BASE_KEY, "").trim();
  const value = /^["'`“‘](.*?)["'`”’]\s*(?:#.*)?$/.exec(typed)?.[1] ?? typed.replace(/(?:^|\s+)#.*/, "");
  return /^(?:null|~)$/.test(typed) ? "" : value.trim().replace(/^refs\/heads\//, "");
}

/** The branches that a ticket's front matter names as its base. More than one is a mistake. */
export const baseBranchesOf = (body: string): string[] => [
  ...new Set(frontMatterOf(body).flatMap((line) => (BASE_KEY.test(line) && branchIn(line)) || [])),
];

/**
 * A ticket that names this base branch, beside any that it names already.
 *
 * @example
 * withBaseBranch("Fix it", "release/1.x"); // "---\nbase_branch: release/1.x\n---\n\nFix it"
 */
export function withBaseBranch(body: string, branch: string | null | undefined): string {
  if (!branch || baseBranchesOf(body).includes(branch)) return body;
  const line = `base_branch: ${/^\w[\w./-]*$/.test(branch) && branch !== "null" ? branch : `"${branch}"`}`;
  const lines = plainText(body).split("\n");
  const { frontMatter, markdown } = splitFrontMatter(lines);
  const head = ["---", ...frontMatter, line, "---"];
  return (frontMatter.length > 0 ? [...head, ...markdown] : [...head, "", ...lines]).join("\n");
}

/** What a ticket's author is told of its base branch, if it names one. */
export function baseBranchNote(body: string): string | null {
  const [branch, ...others] = baseBranchesOf(body);
  if (others.length > 0) return `It names the base branches ${[branch, ...others].join(" and ")}. Keep one.`;
  return branch ? `It starts from ${branch}, and merges there.` : null;
}
