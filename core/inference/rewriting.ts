// A gate that mends what it finds passes on code that is not mended, since its edits are undone.

/** Each of these rewrites files, unless it has one of the options in `ONLY_CHECKS`. */
const REWRITES = [
  / --(fix(-unsafely|-only)?|write|apply(-unsafe)?|auto-?correct(-all)?|in-place|update-?[sS]napshots?)(?![\w-]|=false)/,
  /\b(prettier|gofmt|gofumpt|goimports|shfmt)\b.* -w\b/,
  /\b(rubocop\b.* -[aAx]|(clang-format|yapf|autopep8)\b.* -i|(jest|vitest)\b.* -u)\b/,
  /(^|[\s/@])(black|isort|pint|phpcbf|rustfmt|oxfmt|php-cs-fixer fix)( |$)/,
  /\b(ruff|dotnet|mix|dart) format\b|\b(cargo|go|deno|dprint|terraform) fmt\b|\bspotless:?[aA]pply\b/,
];
const ONLY_CHECKS =
  / --?(check(-only)?|diff|test|dry-run|verify-no-changes|check-formatted)\b|\b(install|echo) /;

/** Whether a script formats or fixes files, and does not fail on the difference afterwards. */
export const rewritesFiles = (script: string): boolean =>
  !/\bgit diff\b.{0,80}--(exit-code|quiet)/.test(script) &&
  script
    .split(/[\n;&|]+/)
    .map((command) => command.slice(0, 1000))
    .some((command) => REWRITES.some((pattern) => pattern.test(command)) && !ONLY_CHECKS.test(command));

/** The warning about a command that rewrites files. */
export const rewriting = (what: string, isKept: boolean): string =>
  isKept
    ? `${what} also rewrites files, and a gate's edits are undone. Give a command that only tests.`
    : `${what} rewrites files, so it is no gate. Add one with a command that only checks.`;
