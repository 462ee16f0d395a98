import type { Repository } from "./workflows/source.ts";

/** Checkers that read every YAML file, each with the lines that make it pass one over. The order is theirs. */
const CHECKERS: [name: RegExp, lines: string[]][] = [
  [/yamllint/i, ["# yamllint disable-file"]],
  // ESLint reads YAML only with a plugin, which these shared settings bring.
  [/eslint-plugin-ya?ml|@(?:antfu|sxzz)\/eslint-config/, ["# eslint-disable"]],
  [/cspell/i, ["# cspell:disable"]],
  [/prettier|oxfmt/i, ["# prettier-ignore", "---"]],
];

/** Where a repository names its tools, besides their own settings files. */
const TOOL_LISTS = /^(?:package\.json|\.pre-commit-config\.yaml|pyproject\.toml|tox\.ini|Makefile)$/;

/**
 * The first lines of a draft. Quotes, indents and line lengths differ from team to team, so without these lines
 * the manifest's own commit would turn the repository's format check red.
 */
export function exemptionsFor({ paths, text }: Repository, sources: string[]): string[] {
  const atTop = paths.filter((path) => /^(?:\.config\/)?[^/]+$/.test(path));
  const mentions = [...atTop, ...atTop.filter((path) => TOOL_LISTS.test(path)).map(text), ...sources];
  return CHECKERS.flatMap(([name, lines]) => (mentions.some((it) => name.test(it)) ? lines : []));
}
