import type { DraftLine } from "../contracts/projects/onboarding.ts";
import { objectOf, parseObject } from "../formats/json.ts";
import { type Finding, type Folder, line, REPORT, reporting, type Stack } from "./stack.ts";

/** A check counts if its package is listed and it has its settings. */
const checks: [key: string, packages: RegExp, settings: RegExp, command: string][] = [
  ["format", /^laravel\/pint$/, /^pint\.json$/, "pint --test"],
  ["format", /php-cs-fixer/, /^\.php-cs-fixer(\.dist)?\.php$/, "php-cs-fixer fix --dry-run --diff"],
  ["lint", /php_codesniffer|coding-standard/, /^\.?phpcs\.xml(\.dist)?$/, "phpcs"],
  ["typecheck", /phpstan|larastan/, /^phpstan(\.dist)?\.neon(\.dist)?$/, "phpstan analyse --no-progress"],
];

function infer(folder: Folder): Finding | null {
  if (!folder.has("composer.json")) return null;
  const file = parseObject(folder.text("composer.json"));
  const packages = Object.keys({ ...objectOf(file.require), ...objectOf(file["require-dev"]) });
  const lists = (pattern: RegExp): boolean => packages.some((name) => pattern.test(name));
  const find = (pattern: RegExp): string | undefined => folder.paths.find((path) => pattern.test(path));
  const bin = /"bin-dir"\s*:\s*"(\w[\w/-]*?)\/?"/.exec(folder.text("composer.json"))?.[1] ?? "vendor/bin";
  const isLaravel = folder.has("artisan");

  const lines = [
    line("setup", "composer install --no-interaction --no-progress", "composer.json lists the packages."),
  ];
  if (isLaravel && folder.has(".env.example") && !folder.has(".env"))
    lines.push(
      line(
        "setup",
        "cp .env.example .env && php artisan key:generate",
        "Laravel needs its settings and a key.",
      ),
    );
  for (const [key, wanted, pattern, command] of checks) {
    const settings = lists(wanted) && find(pattern);
    if (settings) lines.push(line(key, `${bin}/${command}`, `${settings} has its settings.`));
  }

  const settings = find(/^phpunit(\.dist)?\.xml(\.dist)?$/);
  const runners: [isThere: boolean, command: string][] = [
    [isLaravel && lists(/collision/), "php artisan test"],
    [lists(/^pestphp\/pest$/), `${bin}/pest`],
    [folder.has("bin/phpunit"), "php bin/phpunit"],
    [lists(/^symfony\/phpunit-bridge$/) && !lists(/^phpunit\//), `${bin}/simple-phpunit`],
    [lists(/phpunit|testbench/), `${bin}/phpunit`],
  ];
  const runner = settings && runners.find(([isThere]) => isThere)?.[1];
  const test: DraftLine[] = runner
    ? [reporting(`${runner} --log-junit ${REPORT}`, `${settings} lists the tests.`)]
    : objectOf(file.scripts).test
      ? [line("test", "composer test", "composer.json has a test script.")]
      : [];
  return {
    name: isLaravel ? "PHP (Laravel)" : "PHP",
    lines: [...lines, ...test],
    untested: "composer.json has no test script, and PHPUnit is not set up.",
  };
}

export const php: Stack = { reads: /^composer\.json$/, infer };
