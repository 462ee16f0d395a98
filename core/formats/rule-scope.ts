import { parse } from "yaml";
import { plainText } from "./text.ts";
import { splitFrontMatter } from "./tickets/ticket.ts";

export const isClaudeRule = (path: string): boolean => /(?:^|\/)\.claude\/rules\/.+\.md$/.test(path);

function globsIn(frontMatter: string[]): string[] {
  try {
    return [parse(frontMatter.join("\n"), { logLevel: "error" }).paths ?? []].flat().map(String);
  } catch {
    // People leave out the quotes around `*.ts`, which YAML needs.
    return ["the `paths` at its top"];
  }
}

/**
 * When a rules file applies, in words. Its own CLI knows that from the file's name or front matter, and others do not.
 *
 * @example
 * scopeOf(".claude/rules/api.md", "---\npaths: [api/**]\n---\n"); // "These rules apply only to files that match api/**."
 */
export function scopeOf(path: string, text: string): string | null {
  if (/(?:^|\/)AGENTS\.override\.md$/.test(path))
    return "These rules go before those of the AGENTS.md in the same folder.";
  const { frontMatter } = splitFrontMatter(isClaudeRule(path) ? plainText(text).split("\n") : []);
  const globs = frontMatter.some((line) => /^paths\s*:/.test(line)) ? globsIn(frontMatter) : [];
  return globs.length > 0 ? `These rules apply only to files that match ${globs.join(" or ")}.` : null;
}
